package dev.antiphon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.Scrape;
import dev.antiphon.testing.ScriptedSpeech;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/// A server that has lost a thread which all calls share does not stay up.
@Isolated("A shared thread's death stops every server in the process")
class FailedServerTest {
  @TempDir Path folder;

  private static Antiphon.Builder builder() {
    return Antiphon.builder()
        .port(0)
        .recognizer(ScriptedSpeech.hearing())
        .synthesizer(ScriptedSpeech.beeps())
        .agent(_ -> (_, reply) -> reply.say("Hello."));
  }

  private static Thread startedSince(Set<Thread> before, String name) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals(name) && !before.contains(thread))
        .findAny()
        .orElseThrow();
  }

  @Test
  void itHandsItsCallsOverAndClosesWithoutEndingItsHost() throws Exception {
    String url = "jdbc:sqlite:" + folder.resolve("calls.db");
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (var server = builder().setting("JOURNAL_URL", url).start();
        var client = RealtimeTestClient.connect(server.port())) {
      client.type("Remember this.");

      startedSince(before, "antiphon-vad-0").interrupt();

      assertThat(client.awaitClose()).isEqualTo(1001);
      assertThatThrownBy(server::awaitShutdown)
          .isInstanceOf(IllegalStateException.class)
          .hasMessage("The server stopped, because its thread antiphon-vad-0 died");
      assertThatThrownBy(() -> Scrape.request("GET", server.port(), "/health/live"))
          .isInstanceOf(UncheckedIOException.class);
    }
    try (var database = DriverManager.getConnection(url);
        var statement = database.createStatement();
        var calls = statement.executeQuery("SELECT ended_at FROM antiphon_calls")) {
      assertThat(calls.next()).isTrue();
      assertThat(calls.getObject(1)).isNotNull();
    }
  }

  @Test
  void itDoesNotStayUpWithItsPortClosed() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (var server = builder().setting("JOURNAL_URL", "none").start()) {
      startedSince(before, "socket-acceptor").interrupt();

      assertThatThrownBy(server::awaitShutdown)
          .hasMessage("The server stopped, because its thread socket-acceptor died");
    }
  }
}
