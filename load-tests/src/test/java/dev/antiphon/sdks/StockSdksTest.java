package dev.antiphon.sdks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.Antiphon;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.ChatStream;
import dev.antiphon.providers.testing.LocalModels;
import dev.antiphon.providers.testing.OpenAiSimulator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// OpenAI's own SDKs, changed only in their URL, hold conversations with a whole server. The
/// caller's speech is synthesised, voice detection and recognition are real, and the language model
/// and the reply's voice are simulated, so that each reply has a known length.
class StockSdksTest {
  private static final Path SCRIPTS = Prerequisites.root().resolve("load-tests/sdks");
  private static final String PREAMBLE = "Let me look that up.";
  private static final String STORY = "Once there was a river. ";
  private static final Map<String, String> CALLER_LINES =
      Map.of(
          "greeting", "Good morning everyone.",
          "story", "Please tell me a story.",
          "fable", "Please tell me a short story.",
          "agreement", "Okay.",
          "weather", "What is the weather in Paris?");

  @TempDir private static Path folder;
  private static OpenAiSimulator simulator;
  private static Antiphon server;

  @ParameterizedTest
  @ValueSource(strings = {"voice-turn", "barge-in", "backchannel", "tool-call"})
  void python(String scenario) throws Exception {
    Path python = SCRIPTS.resolve(".venv/bin/python");
    Prerequisites.require(Files.exists(python), "The openai Python SDK, which .ci/run installs,");
    run(python.toString(), "openai_python.py", "http://127.0.0.1:" + port() + "/v1", scenario);
  }

  @ParameterizedTest
  @ValueSource(strings = {"voice-turn", "barge-in", "tool-call"})
  void node(String scenario) throws Exception {
    Prerequisites.require(
        Files.exists(SCRIPTS.resolve("node_modules/@openai/agents-realtime")),
        "@openai/agents-realtime, which .ci/run installs,");
    run("node", "agents-realtime.mjs", "ws://127.0.0.1:" + port() + "/v1/realtime", scenario);
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      server.close();
    }
    if (simulator != null) {
      simulator.close();
    }
  }

  /// Starts the server for the first test that is not skipped.
  private static int port() throws Exception {
    if (server == null) {
      for (var line : CALLER_LINES.entrySet()) {
        short[] speech = LocalModels.speak(line.getValue(), 24_000);
        Files.write(folder.resolve(line.getKey() + ".pcm"), Pcm.toBytes(speech, 0, speech.length));
      }
      simulator =
          new OpenAiSimulator()
              .onChat(StockSdksTest::answer)
              .onSpeech(text -> OpenAiSimulator.tone(text.contains(PREAMBLE) ? 3_000 : 500));
      server =
          Antiphon.builder()
              .port(0)
              .recognizer(LocalModels.speech().recognizer())
              .setting("API_KEYS", "test-key")
              .setting("LLM_BASE_URL", simulator.baseUrl())
              .setting("TTS_BASE_URL", simulator.baseUrl())
              .setting("LLM_MODEL", "simulated")
              .setting("TTS_MODEL", "simulated")
              .setting("TTS_VOICE", "alloy")
              .start();
    }
    return server.port();
  }

  private static void answer(OpenAiSimulator.Request request, ChatStream out) throws IOException {
    String heard = request.lastText().toLowerCase(Locale.ROOT);
    if (request.lastRole().equals("tool")) {
      out.say("It is " + heard + ".");
    } else if (heard.contains("morning")) {
      out.say("Good morning to you.");
    } else if (heard.contains("story")) {
      out.say(STORY.repeat(heard.contains("short") ? 8 : 120));
    } else if (heard.contains("weather")) {
      out.say(PREAMBLE).callTool("get_weather", "{\"city\":\"Paris\"}");
    } else {
      out.say("I did not expect to hear: " + heard);
    }
  }

  private static void run(String program, String script, String url, String scenario)
      throws Exception {
    Path log = folder.resolve("output.txt");
    var builder =
        new ProcessBuilder(program, script, url, scenario, folder.toString())
            .directory(SCRIPTS.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    // No key, proxy or other address of the developer's reaches the SDKs.
    builder.environment().keySet().retainAll(Set.of("PATH", "HOME"));
    builder.environment().put("OPENAI_AGENTS_DISABLE_TRACING", "1");
    Process process = builder.start();
    try {
      boolean ended = process.waitFor(120, TimeUnit.SECONDS);
      String output = Files.readString(log);
      assertThat(ended).as("The script ends. Its output:%n%s", output).isTrue();
      assertThat(process.exitValue()).as("Its exit code, after:%n%s", output).isZero();
      assertThat(simulator.violations()).isEmpty();
    } finally {
      process.destroyForcibly();
    }
  }
}
