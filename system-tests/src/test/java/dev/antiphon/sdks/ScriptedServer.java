package dev.antiphon.sdks;

import dev.antiphon.Antiphon;
import dev.antiphon.providers.testing.ChatStream;
import dev.antiphon.providers.testing.LocalModels;
import dev.antiphon.providers.testing.OpenAiSimulator;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;

/// A whole server for other people's clients to talk to. Voice detection and recognition are real.
/// The language model and the voice are simulated, so that each reply has a known length.
final class ScriptedServer implements AutoCloseable {
  private static final String PREAMBLE = "Let me look that up.";
  private static final String STORY = "Once there was a river. ";

  /// Pipecat acts on a barge-in some milliseconds late, and can cut an answer that is quicker.
  private static final Duration THINKING = Duration.ofMillis(300);

  private OpenAiSimulator simulator;
  private Antiphon server;

  /// Starts the server for the first test that is not skipped.
  synchronized int port() throws Exception {
    if (server == null) {
      simulator =
          new OpenAiSimulator()
              .onChat(ScriptedServer::answer)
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

  synchronized List<String> violations() {
    return simulator.violations();
  }

  @Override
  public synchronized void close() {
    if (server != null) {
      server.close();
    }
    if (simulator != null) {
      simulator.close();
    }
  }

  private static void answer(OpenAiSimulator.Request request, ChatStream out) throws IOException {
    LockSupport.parkNanos(THINKING.toNanos());
    String heard = request.lastText().toLowerCase(Locale.ROOT);
    if (request.lastRole().equals("tool")) {
      // Pipecat sends a tool's result as JSON, in quotes.
      out.say("It is " + heard.replace("\"", "") + ".");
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
}
