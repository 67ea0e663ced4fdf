package dev.antiphon;

import static dev.antiphon.testing.ScriptedSpeech.beeps;
import static dev.antiphon.testing.ScriptedSpeech.hearing;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.IdleCall;
import dev.antiphon.testing.RawSocketClient;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.Scrape;
import dev.antiphon.testing.SimulatedTwilio;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DrainTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final int AN_HOUR = 3600;

  private static Antiphon start(int drainSeconds) {
    return builder(drainSeconds).start();
  }

  private static Antiphon.Builder builder(int drainSeconds) {
    return Antiphon.builder()
        .port(0)
        .recognizer(hearing())
        .synthesizer(beeps())
        .agent(_ -> (_, reply) -> reply.say("Still here."))
        .setting("JOURNAL_URL", "none")
        .setting("DRAIN_SECONDS", String.valueOf(drainSeconds));
  }

  private static int status(String method, Antiphon server, String path) {
    return Scrape.request(method, server.port(), path).statusCode();
  }

  private static Thread beginDrain(Antiphon server) throws InterruptedException {
    Thread drain = Thread.startVirtualThread(server::drain);
    Eventually.until("readiness fails", () -> status("GET", server, "/health/ready") == 503);
    return drain;
  }

  private static int upgrade(Antiphon server, String path) throws IOException {
    try (var client = RawSocketClient.connect(server.port())) {
      return client.upgrade(path, "Device-Id: 02:00:00:ab:cd:ef").status();
    }
  }

  @Test
  void newCallsAreRefusedWhileALiveOneGoesOnToItsEnd() throws Exception {
    try (var server = start(AN_HOUR)) {
      Thread drain;
      try (var call = RealtimeTestClient.connect(server.port())) {
        assertThat(status("HEAD", server, "/health/ready")).isEqualTo(200);
        drain = beginDrain(server);

        assertThat(status("HEAD", server, "/health/ready")).isEqualTo(503);
        assertThat(status("HEAD", server, "/health/live")).isEqualTo(200);
        assertThat(status("GET", server, "/health/live")).isEqualTo(200);
        assertThat(upgrade(server, "/v1/realtime")).isEqualTo(503);
        assertThat(upgrade(server, "/xiaozhi/v1/")).isEqualTo(503);
        assertThat(upgrade(server, "/twilio/stream")).isEqualTo(503);
        var twilio = SimulatedTwilio.unsigned(server.port());
        assertThat(twilio.webhook("", SimulatedTwilio.FORM).statusCode()).isEqualTo(503);
        Eventually.until(
            "all four are counted",
            () -> Scrape.of(server.port()).sum("antiphon_refusals_total reason=draining") == 4);
        assertThat(Scrape.of(server.port()).sum("antiphon_draining")).isOne();

        call.send("response.create");
        assertThat(call.awaitResponse().path("status").asText()).isEqualTo("completed");
        assertThat(drain.isAlive()).isTrue();
      }
      assertThat(drain.join(PATIENCE)).isTrue();
      assertThatThrownBy(() -> status("GET", server, "/health/live"))
          .isInstanceOf(UncheckedIOException.class);
    }
  }

  @Test
  void aCallThatOutlastsTheDeadlineIsClosedWith1001() throws Exception {
    try (var server = start(1);
        var call = new IdleCall(server.uri())) {
      long began = System.nanoTime();
      server.drain();

      assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofSeconds(1));
      assertThat(call.awaitCloseCode()).isEqualTo(1001);
    }
  }

  @Test
  void theCutReplyIsDurableBeforeTheCloseFrameLeaves(@TempDir Path folder) throws Exception {
    String url = "jdbc:sqlite:" + folder.resolve("calls.db");
    Antiphon.Builder node =
        builder(0)
            .setting("JOURNAL_URL", url)
            .agent(_ -> (_, reply) -> reply.say("Still here. ".repeat(300)));
    try (var server = node.start();
        var call = RealtimeTestClient.connectWithExtras(server.port());
        var database = DriverManager.getConnection(url);
        var statement = database.createStatement()) {
      call.send("response.create");
      for (int sentence = 0; sentence < 4; sentence++) {
        call.await("response.output_audio_transcript.delta");
      }
      statement.execute("BEGIN IMMEDIATE"); // The journal cannot write until the commit.
      Thread.startVirtualThread(server::drain);
      var closed = new FutureTask<>(call::awaitClose);
      Thread.startVirtualThread(closed);

      assertThatThrownBy(() -> closed.get(500, MILLISECONDS)).isInstanceOf(TimeoutException.class);
      statement.execute("COMMIT");
      assertThat(closed.get()).isEqualTo(1001);
      try (var other = node.start();
          var resumed = RealtimeTestClient.resume(other.port(), call.resumeToken())) {
        assertThat(resumed.events("antiphon.resumed").toString()).contains("Still here.");
      }
    }
  }

  @Test
  void withNoCallsThereIsNoWait() throws Exception {
    try (var server = start(AN_HOUR)) {
      assertThat(Thread.startVirtualThread(server::drain).join(PATIENCE)).isTrue();
    }
  }

  @Test
  void closingCutsADrainShort() throws Exception {
    Antiphon server = start(AN_HOUR);
    try (var call = new IdleCall(server.uri())) {
      Thread drain = beginDrain(server);
      server.close();

      assertThat(call.awaitCloseCode()).isEqualTo(1001);
      assertThat(drain.join(PATIENCE)).isTrue();
    }
  }
}
