package dev.antiphon.internal.transport;

import static dev.antiphon.internal.transport.Probe.NEVER;
import static dev.antiphon.internal.transport.Probe.PATIENT;
import static dev.antiphon.internal.transport.Probe.SOON;
import static dev.antiphon.testing.RawSocketClient.CONTINUATION;
import static dev.antiphon.testing.RawSocketClient.FIN;
import static dev.antiphon.testing.RawSocketClient.PING;
import static dev.antiphon.testing.RawSocketClient.PONG;
import static dev.antiphon.testing.RawSocketClient.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.RawSocketClient;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Clients that stop reading, stop sending or never finish.
class DeadlineTest {
  private final Probe probe = new Probe();
  private final CountDownLatch sendFailed = new CountDownLatch(1);

  @Test
  void aClientThatStopsReadingIsDroppedHavingTakenLittle() throws Exception {
    try (var server = probe.serve(new SocketTimeouts(SOON, NEVER, NEVER, NEVER));
        var _ = RawSocketClient.open(server.port(), "/call")) {
      AtomicLong sent = probe.flood(sendFailed);

      assertThat(sendFailed.await(60, TimeUnit.SECONDS)).isTrue();
      assertThat(sent.get()).isLessThan(500_000);
      probe.expect("closed");
    }
  }

  @Test
  void aStuckWriteHoldsUpNeitherTheReaderNorAnotherConnection() throws Exception {
    SocketEndpoint endpoint =
        handshake ->
            new AcceptedUpgrade(null, 100, handshake.query().isEmpty() ? probe : new Probe());
    try (var server = Probe.serve(endpoint, PATIENT);
        var stuck = RawSocketClient.open(server.port(), "/call");
        var other = RawSocketClient.open(server.port(), "/call?other")) {
      probe.flood(sendFailed);
      probe.awaitStuckWrite();

      for (int i = 1; i <= 1000; i++) {
        stuck.send(FIN | PING, ("ping " + i).getBytes(UTF_8));
      }
      stuck.sendText("still heard");
      probe.expect("text still heard");
      other.send(FIN | PING, new byte[0]);
      assertThat(other.read().opcode()).isEqualTo(PONG);

      var pongs = new ArrayList<String>();
      while (!pongs.contains("ping 1000")) {
        RawSocketClient.Frame frame = stuck.read();
        if (frame.opcode() == PONG) {
          pongs.add(frame.text());
        }
      }
      assertThat(pongs).as("pongs do not pile up").hasSizeLessThan(500);
    }
  }

  @Test
  void closeReturnsBehindAStuckWriteAndThenAborts() throws Exception {
    try (var server = probe.serve(new SocketTimeouts(NEVER, NEVER, NEVER, SOON));
        var _ = RawSocketClient.open(server.port(), "/call")) {
      probe.flood(sendFailed);
      probe.awaitStuckWrite();
      probe.socket().close(1000, "");

      assertThat(sendFailed.await(60, TimeUnit.SECONDS)).isTrue();
      probe.expect("closed");
    }
  }

  @Test
  void aSilentClientIsDropped() throws Exception {
    try (var server = probe.serve(new SocketTimeouts(NEVER, SOON, NEVER, NEVER));
        var client = RawSocketClient.open(server.port(), "/call")) {
      client.readToEnd();
      probe.expect("closed");
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aClientThatOnlyAnswersPingsOutlivesEveryDeadline() throws Exception {
    Duration silence = Duration.ofSeconds(3);
    Duration message = Duration.ofSeconds(2);
    try (var server = probe.serve(new SocketTimeouts(NEVER, silence, message, NEVER));
        var client = RawSocketClient.open(server.port(), "/call")) {
      client.sendText("hello");
      for (int i = 0; i < 4; i++) {
        RawSocketClient.Frame ping = client.readFrame();
        assertThat(ping.opcode()).isEqualTo(PING);
        client.send(FIN | PONG, ping.payload());
      }
      client.sendText("alive");
      probe.expect("text hello", "text alive");
    }
  }

  @Test
  void aReaderThatIsBusyInItsListenerIsNotTakenForSilence() throws Exception {
    Probe busy =
        new Probe() {
          @Override
          public void text(byte[] utf8, int offset, int length) throws InterruptedException {
            new CountDownLatch(1).await();
          }
        };
    try (var server = busy.serve(new SocketTimeouts(NEVER, SOON, NEVER, SOON));
        var client = RawSocketClient.connect(server.port())) {
      var both = new ByteArrayOutputStream();
      both.writeBytes(RawSocketClient.upgradeRequest("/call").getBytes(UTF_8));
      both.writeBytes(RawSocketClient.frame(FIN | TEXT, new byte[1]));
      client.write(both.toByteArray());
      assertThat(client.readAnswer().status()).isEqualTo(101);

      for (int i = 0; i < 12; i++) {
        assertThat(client.readFrame().opcode()).isEqualTo(PING);
      }
      assertThat(busy.closings).hasValue(0);
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aMessageThatTricklesIsClosed() throws Exception {
    Duration message = Duration.ofSeconds(2);
    try (var server =
            probe.serve(new SocketTimeouts(NEVER, Duration.ofSeconds(3), message, NEVER));
        var client = RawSocketClient.open(server.port(), "/call")) {
      client.send(TEXT, new byte[1]);
      RawSocketClient.Frame frame = client.readFrame();
      for (int i = 0; i < 30 && frame.opcode() == PING; i++) {
        client.send(CONTINUATION, new byte[1]);
        frame = client.readFrame();
      }

      assertThat(frame.closeCode()).isEqualTo(1008);
      assertThat(frame.closeReason()).contains("too long");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "GET /call HTTP/1.1\r\nHost: localhost\r\nUpgr"})
  void aRequestThatNeverFinishesIsDropped(String begun) throws Exception {
    try (var log = new CapturedLog();
        var server = probe.serve(new SocketTimeouts(NEVER, NEVER, SOON, NEVER));
        var client = RawSocketClient.connect(server.port())) {
      client.write(begun.getBytes(UTF_8));

      assertThat(client.readToEnd()).isZero();
      assertThat(log.lines).isEmpty();
    }
  }
}
