package dev.antiphon.internal.telemetry.log;

import static dev.antiphon.testing.ScriptedSpeech.beeps;
import static dev.antiphon.testing.ScriptedSpeech.hearing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.Antiphon;
import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.Scrape;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BackgroundLogTest {
  private final Logger logger = Logger.getLogger("dev.antiphon");
  private final CompletableFuture<Void> unblocked = new CompletableFuture<>();
  private final List<String> written = new CopyOnWriteArrayList<>();
  private final BackgroundLog log =
      new BackgroundLog(
          List.of(
              new Handler() {
                @Override
                public void publish(LogRecord entry) {
                  unblocked.join();
                  written.add(entry.getMessage());
                }

                @Override
                public void flush() {}

                @Override
                public void close() {}
              }));

  @BeforeEach
  void install() {
    logger.addHandler(log);
    logger.setUseParentHandlers(false);
  }

  @AfterEach
  void remove() {
    unblocked.complete(null);
    logger.removeHandler(log);
    logger.setUseParentHandlers(true);
    log.close();
  }

  private static Antiphon start() {
    return Antiphon.builder()
        .port(0)
        .setting("JOURNAL_URL", "none")
        .recognizer(hearing())
        .synthesizer(beeps())
        .agent(
            _ ->
                (_, reply) -> {
                  System.getLogger("dev.antiphon.agent").log(System.Logger.Level.INFO, "thinking");
                  reply.say("One. Two.");
                })
        .start();
  }

  private static void holdACall(Antiphon server) {
    try (var call = RealtimeTestClient.connect(server.port())) {
      call.send("response.create");
      assertThat(call.awaitResponse().path("status").asText()).isEqualTo("completed");
    }
  }

  @Test
  void aCallIsHeardWholeWhileTheSinkIsBlockedAndTheQueueIsFull() throws Exception {
    try (var server = start()) {
      long before = BackgroundLog.dropped();
      for (int i = 0; i < BackgroundLog.CAPACITY; i++) {
        logger.info("filler");
      }
      holdACall(server);

      assertThat(written).isEmpty();
      assertThat(Scrape.of(server.port()).sum("antiphon_log_dropped_lines_total"))
          .isGreaterThan(before + 1.0);
      unblocked.complete(null);
      Eventually.until(
          "the loss is reported",
          () -> written.stream().anyMatch(line -> line.startsWith("The log fell behind")));
    }
  }

  @Test
  void aLineFromAnyOfACallsThreadsGetsItsIdOnce() {
    unblocked.complete(null);
    try (var server = start()) {
      holdACall(server);
    }
    log.flush();

    assertThat(written)
        .anyMatch(line -> line.matches("call_\\w+: thinking"))
        .anyMatch(line -> line.matches("call_\\w+: started .*"))
        .anyMatch(line -> line.startsWith("Calls: up to"));
  }
}
