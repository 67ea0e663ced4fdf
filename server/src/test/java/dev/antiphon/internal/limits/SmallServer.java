package dev.antiphon.internal.limits;

import dev.antiphon.Antiphon;
import dev.antiphon.providers.internal.speech.BatchRecognizer;
import dev.antiphon.testing.ScriptedSpeech;
import java.nio.file.Path;
import java.util.List;

/// A server with a 256 MB heap: real voice detection and journal, simulated speech and agent.
final class SmallServer {
  static final int SENTENCES = 10;

  private SmallServer() {}

  static List<String> command() {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Xmx256m",
        "-XX:+UseSerialGC",
        "-XX:NewRatio=1",
        "-XX:SurvivorRatio=1",
        "-XX:+ExitOnOutOfMemoryError",
        "--add-modules=jdk.incubator.vector",
        "--enable-native-access=ALL-UNNAMED",
        "-cp",
        System.getProperty("java.class.path"),
        SmallServer.class.getName());
  }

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
