package example;

import dev.antiphon.Antiphon;
import org.jspecify.annotations.NullMarked;

@NullMarked
final class Echo {
  private Echo() {}

  static void main() throws InterruptedException {
    try (var server =
        Antiphon.builder()
            .fromEnvironment()
            .agent(_ -> (prompt, reply) -> reply.say("Embedded: " + prompt.userText()))
            .start()) {
      IO.println("Listening on " + server.uri());
      server.awaitShutdown();
    }
  }
}
