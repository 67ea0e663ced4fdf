package dev.antiphon.internal.limits;

import dev.antiphon.Antiphon;
import dev.antiphon.providers.internal.speech.BatchRecognizer;
import dev.antiphon.testing.ScriptedSpeech;

/// The child of [SmallHeapTest]: real voice detection and journal, simulated speech and agent.
final class SmallServer {
  static final int SENTENCES = 10;

  private SmallServer() {}

  /// Serves until its parent has gone.
  static void main() throws Exception {
    try (var server =
        Antiphon.builder()
            .fromEnvironment()
            .port(0)
            .recognizer(new BatchRecognizer((_, _) -> "What time is it?"))
            .synthesizer(ScriptedSpeech.beeps())
            .agent(_ -> (_, reply) -> reply.say("It is time for one more beep. ".repeat(SENTENCES)))
            .start()) {
      System.out.println("Listening on " + server.uri());
      System.in.readAllBytes();
    }
  }
}
