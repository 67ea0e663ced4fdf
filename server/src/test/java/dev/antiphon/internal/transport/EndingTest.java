package dev.antiphon.internal.transport;

import static dev.antiphon.internal.transport.Probe.NEVER;
import static dev.antiphon.internal.transport.Probe.PATIENT;
import static dev.antiphon.internal.transport.Probe.SOON;
import static dev.antiphon.testing.RawSocketClient.FIN;
import static dev.antiphon.testing.RawSocketClient.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.RawSocketClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Every way a connection ends tells its listener once.
class EndingTest {
  private static final byte[] BYE = "bye".getBytes(UTF_8);

  private final Probe probe = new Probe();

  @ParameterizedTest
  @ValueSource(strings = {"FIN", "FIN inside a frame", "reset", "abort"})
  void anEndWithNoCloseFrame(String how) throws Exception {
    try (var log = new CapturedLog()) {
      try (var server = probe.serve(PATIENT);
          var client = RawSocketClient.open(server.port(), "/call")) {
        Socket socket = probe.socket();
        switch (how) {
          case "FIN" -> client.shutdownOutput();
          case "reset" -> client.reset();
          case "abort" -> socket.abort();
          default -> {
            client.write(RawSocketClient.header(FIN | TEXT, 100));
            client.shutdownOutput();
          }
        }
        probe.expect("closed");
        assertThatThrownBy(() -> socket.sendText(BYE, 0, 3)).isInstanceOf(IOException.class);
        if (!how.equals("reset")) {
          assertThat(client.readToEnd()).isZero();
        }
      }
      assertThat(probe.closings).hasValue(1);
      assertThat(log.lines).isEmpty();
    }
  }

  @Test
  void aClientsCloseIsEchoed() throws Exception {
    try (var server = probe.serve(PATIENT);
        var client = RawSocketClient.open(server.port(), "/call")) {
      client.sendClose(4001);

      assertThat(client.read().closeCode()).isEqualTo(4001);
      assertThat(client.readToEnd()).isZero();
      probe.expect("closed");
    }
  }

  @Test
  void closeSendsWhatWasGatheredThenOneCloseFrameAndNothingMore() throws Exception {
    try (var server = probe.serve(PATIENT);
        var client = RawSocketClient.open(server.port(), "/call")) {
      Socket socket = probe.socket();
      socket.sendText(BYE, 0, 3);
      socket.close(1008, "a" + "好".repeat(100));
      socket.close(1000, "again");

      assertThatThrownBy(() -> socket.sendText(BYE, 0, 3)).isInstanceOf(IOException.class);
      assertThat(client.read().text()).isEqualTo("bye");
      RawSocketClient.Frame close = client.read();
      assertThat(close.closeCode()).isEqualTo(1008);
      assertThat(close.closeReason()).isEqualTo("a" + "好".repeat(40));
      client.sendText("not delivered");
      client.sendClose(1008);
      assertThat(client.readToEnd()).isZero();
      probe.expect("closed");
    }
  }

  @Test
  void aListenersFailureIsLoggedAndNotShownToTheClient() throws Exception {
    Probe broken =
        new Probe() {
          @Override
          public void text(byte[] utf8, int offset, int length) {
            throw new IllegalStateException("secret");
          }
        };
    try (var log = new CapturedLog();
        var server = broken.serve(PATIENT);
        var client = RawSocketClient.open(server.port(), "/call")) {
      client.sendText("hello");
      RawSocketClient.Frame close = client.read();
      client.sendClose(1011);

      assertThat(close.closeCode()).isEqualTo(1011);
      assertThat(close.closeReason()).isEqualTo("Internal error");
      assertThat(client.readToEnd()).isZero();
      broken.expect("closed");
      assertThat(log.lines).containsExactly("A socket listener failed: secret");
    }
  }

  @Test
  void aClientThatVanishesWhileBeingAcceptedIsStillClosed() throws Exception {
    var gone = new CompletableFuture<Void>();
    SocketEndpoint slow =
        _ -> {
          probe.note("asked");
          gone.join();
          return new AcceptedUpgrade(null, 100, probe);
        };
    try (var server = Probe.serve(slow, PATIENT);
        var client = RawSocketClient.connect(server.port())) {
      client.write(RawSocketClient.upgradeRequest("/call").getBytes(UTF_8));
      probe.expect("asked");
      client.reset();
      gone.complete(null);
      probe.expect("closed");
    }
    assertThat(probe.closings).hasValue(1);
  }

  @Test
  void stoppingSaysGoingAwayRefusesNewcomersAndWaitsForListeners() throws Exception {
    SocketServer server = probe.serve(PATIENT);
    try (var client = RawSocketClient.open(server.port(), "/call");
        var incoming = RawSocketClient.connect(server.port())) {
      var stop =
          new FutureTask<>(
              () -> {
                server.close();
                return probe.closings.get();
              });
      Thread.startVirtualThread(stop);

      assertThat(client.read().closeCode()).isEqualTo(1001);
      assertThat(incoming.upgrade("/call").status()).isEqualTo(503);
      client.sendClose(1001);
      assertThat(stop.get(60, TimeUnit.SECONDS)).isEqualTo(1);
    }
  }

  @Test
  void stoppingInterruptsAListenerThatIsBlocked() throws Exception {
    Probe blocked =
        new Probe() {
          @Override
          public void text(byte[] utf8, int offset, int length) throws InterruptedException {
            note("blocked");
            new CountDownLatch(1).await();
          }
        };
    SocketServer server = blocked.serve(new SocketTimeouts(NEVER, NEVER, NEVER, SOON));
    try (var client = RawSocketClient.open(server.port(), "/call")) {
      client.sendText("hello");
      blocked.expect("blocked");
      server.close();

      blocked.expect("closed");
    }
  }

  @Test
  void manyConnectionsLeaveNoReaderBehind() throws Exception {
    var readers = new ArrayList<Thread>();
    var accepted = new LinkedBlockingQueue<Thread>();
    SocketEndpoint endpoint =
        _ -> {
          accepted.add(Thread.currentThread());
          return new AcceptedUpgrade(null, 100, probe);
        };
    try (var server = Probe.serve(endpoint, PATIENT)) {
      for (int i = 0; i < 100; i++) {
        try (var client = RawSocketClient.open(server.port(), "/call")) {
          readers.add(accepted.take());
          if (i % 2 == 0) {
            client.reset();
          }
        }
      }
      for (Thread reader : readers) {
        assertThat(reader.join(Duration.ofSeconds(60))).isTrue();
      }
      assertThat(probe.closings).hasValue(100);
    }
  }
}
