package dev.antiphon.sdks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.Antiphon;
import dev.antiphon.providers.testing.ChatStream;
import dev.antiphon.providers.testing.LocalModels;
import dev.antiphon.providers.testing.OpenAiSimulator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// OpenAI's own SDKs, changed only in their URL, hold conversations with a whole server. The
/// caller's speech is synthesised, voice detection and recognition are real, and the language model
/// and the reply's voice are simulated, so that each reply has a known length.
class StockSdksTest {
  private static final String PREAMBLE = "Let me look that up.";
  private static final String STORY = "Once there was a river. ";

  @TempDir private static Path folder;
  private static OpenAiSimulator simulator;
  private static Antiphon server;

  @ParameterizedTest
  @ValueSource(strings = {"voice-turn", "barge-in", "backchannel", "tool-call"})
  void python(String scenario) throws Exception {
    run(Sdk.PYTHON, scenario);
  }

  @ParameterizedTest
  @ValueSource(strings = {"voice-turn", "barge-in", "tool-call"})
  void node(String scenario) throws Exception {
    run(Sdk.NODE, scenario);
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
      simulator =
          new OpenAiSimulator()
              .onChat(StockSdksTest::answer)
              .onSpeech(text -> OpenAiSimulator.tone(text.contains(PREAMBLE) ? 3_000 : 500));
      server =
          Antiphon.builder()
              .port(0)
              .recognizer(LocalModels.speech().recognizer())
              .setting("API_KEYS", Sdk.KEY)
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

  private static void run(Sdk sdk, String scenario) throws Exception {
    sdk.require();
    sdk.run(port(), scenario, folder);
    assertThat(simulator.violations()).isEmpty();
  }
}
