package dev.antiphon.gatling;

import dev.antiphon.internal.assembly.CustomParts;
import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.assembly.Server;
import dev.antiphon.internal.assembly.Vendors;
import dev.antiphon.internal.settings.SettingSources;
import dev.antiphon.providers.testing.OpenAiSimulator;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;

/// A real server on loopback, with Silero and the coordinator, whose three providers are simulated.
/// It reads neither the environment nor `.env`, which could name a real service.
final class SimulatedServer implements AutoCloseable {
  private static final Duration THINKING = Duration.ofMillis(100);

  private final OpenAiSimulator simulator = new OpenAiSimulator();
  private final Server server;

  SimulatedServer(int slots, int replyMillis) {
    short[] reply = OpenAiSimulator.tone(replyMillis);
    simulator
        .onTranscription(_ -> afterThinking("What time is it?"))
        .onChat((_, out) -> out.say(afterThinking("It is a quarter past three.")))
        .onSpeech(_ -> afterThinking(reply));
    var settings = new HashMap<String, String>();
    settings.put("PORT", "0");
    settings.put("MAX_CALLS", Integer.toString(slots));
    for (String stage : List.of("ASR", "LLM", "TTS")) {
      settings.put(stage + "_BASE_URL", simulator.baseUrl());
      settings.put(stage + "_MODEL", "simulated");
      settings.put(stage + "_TIMEOUT_MS", "60000"); // The simulation decides what is too slow.
    }
    try {
      var providers =
          new Providers(
              SettingSources.of(settings), Vendors.all(), CustomParts.NONE, System.err::println);
      server = Server.start(providers.validated());
    } catch (RuntimeException e) {
      simulator.close();
      throw e;
    }
  }

  private static <T> T afterThinking(T answer) throws InterruptedException {
    Thread.sleep(THINKING);
    return answer;
  }

  int port() {
    return server.uri().getPort();
  }

  @Override
  public void close() {
    try (simulator) {
      server.close();
    }
  }
}
