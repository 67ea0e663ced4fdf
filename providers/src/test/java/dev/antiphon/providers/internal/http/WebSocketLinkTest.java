package dev.antiphon.providers.internal.http;

import static dev.antiphon.providers.testing.doubao.Service.ASR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.Scope;
import dev.antiphon.media.testing.Background;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.BinaryFrame;
import dev.antiphon.providers.internal.doubao.DoubaoAccount;
import dev.antiphon.providers.internal.doubao.DoubaoErrors;
import dev.antiphon.providers.internal.doubao.Service;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.doubao.Fault;
import dev.antiphon.providers.testing.doubao.Session;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// The link against a simulated recogniser, with its failures as a Doubao adapter reports them.
@Execution(ExecutionMode.CONCURRENT)
class WebSocketLinkTest {
  private static final Duration LONG = Duration.ofMinutes(5);
  private static final byte[] REQUEST =
      BinaryFrame.request(
              Json.parse(
                  "{\"audio\":{\"format\":\"pcm\"},\"request\":{\"model_name\":\"bigmodel\"}}"))
          .encode();
  private static final byte[] PACKET = BinaryFrame.audio(new byte[6_400], false).encode();

  private final DoubaoSimulator doubao =
      new DoubaoSimulator().anyPace().manual(ASR).idleLimit(ASR, DoubaoSimulator.UNLIMITED);
  private final Scope scope = new Scope();

  /// Messages, failures, and the word `drained`.
  private final BlockingQueue<Object> events = new LinkedBlockingQueue<>();

  @AfterEach
  void stop() {
    scope.close();
    doubao.close();
  }

  private WebSocketLink open(URI base, Duration timeout) {
    var account = new DoubaoAccount(base, DoubaoSimulator.API_KEY, "", "", timeout);
    var errors = new DoubaoErrors(account, Service.ASR, "id");
    var link =
        new WebSocketLink(
            scope,
            timeout,
            new WebSocketLink.Listener() {
              @Override
              public void binary(byte[] message) {
                events.add(message);
              }

              @Override
              public void text(String message) {
                events.add(message);
              }

              @Override
              public void drained() {
                events.add("drained");
              }

              @Override
              public void failed(Throwable cause) {
                events.add(errors.transport(cause));
              }
            });
    link.connect(
        account.uri(Service.ASR),
        Service.ASR.headers(account, "volc.bigasr.sauc.duration", UUID.randomUUID().toString()));
    return link;
  }

  private WebSocketLink started(Duration timeout) throws InterruptedException {
    WebSocketLink socket = open(doubao.uri(), timeout);
    socket.send(REQUEST);
    assertThat(events.take()).isInstanceOf(byte[].class);
    return socket;
  }

  private DoubaoException failure() throws InterruptedException {
    while (true) {
      if (events.take() instanceof DoubaoException failed) {
        return failed;
      }
    }
  }

  @Test
  void manyThreadsSendThroughOneQueueAndACloseFlushesIt() throws Exception {
    WebSocketLink socket = started(LONG);
    List<Background<Void>> senders =
        IntStream.range(0, 8)
            .mapToObj(
                _ ->
                    new Background<Void>(
                        false,
                        () -> {
                          IntStream.range(0, 50).forEach(_ -> socket.send(PACKET));
                          return null;
                        }))
            .toList();
    for (var sender : senders) {
      sender.result();
    }
    doubao.asr(0).awaitAudio(400 * 200);
    socket.send(BinaryFrame.audio(new byte[0], true).encode());
    socket.close();
    scope.close();

    doubao.asr(0).awaitEvent("LastPacket");
    assertThat(events).noneMatch(DoubaoException.class::isInstance);
    assertThat(doubao.violations()).isEmpty();
  }

  @Test
  void aLargeMessageArrivesWholeAndALargerOneFails() throws Exception {
    started(LONG);
    byte[] large = new byte[WebSocketLink.MAX_MESSAGE_BYTES];
    new Random(1).nextBytes(large);
    doubao.asr(0).sendBinary(large);
    assertThat(Arrays.equals((byte[]) events.take(), large)).isTrue();
    doubao.asr(0).sendText("你".repeat(100_000));
    assertThat(events.take()).isEqualTo("你".repeat(100_000));

    doubao.asr(0).sendBinary(new byte[large.length + 1]);
    assertThat(failure().kind()).isEqualTo(Kind.PROTOCOL);
    doubao.awaitOpenConnections(0);
  }

  @Test
  void anUnaskedCloseIsAFailureEvenWithStatus1000() throws Exception {
    started(LONG);
    doubao.asr(0).closeNormally();

    assertThat(failure())
        .hasMessageContaining("status 1000")
        .matches(cause -> cause.failure().retryable());
  }

  @Test
  void aHangUpRightBehindAMessageIsNoticed() throws Exception {
    doubao.always(ASR, Fault.onStart(Session::kill));
    for (int i = 0; i < 50; i++) {
      open(doubao.uri(), LONG).send(REQUEST);
    }
    for (int i = 0; i < 50; i++) {
      assertThat(failure().kind()).isEqualTo(Kind.CONNECTION);
    }
  }

  @Test
  void aPeerThatStopsReadingBacklogsTheSocketAndThenMeetsTheDeadline() throws Exception {
    WebSocketLink socket = started(Duration.ofSeconds(3));
    doubao.asr(0).stopReading();
    do {
      while (!socket.isBacklogged() && events.isEmpty()) {
        socket.send(PACKET);
      }
      if (events.take() instanceof DoubaoException failed) {
        assertThat(failed).hasMessageContaining("not read within 3000 ms");
        return;
      }
    } while (true);
  }

  @Test
  void aSilentPeerMeetsThePingsDeadlineAndAQuietOneDoesNot() throws Exception {
    started(Duration.ofSeconds(2));
    doubao.next(ASR, Fault.onStart(Session::stopReading));
    started(Duration.ofSeconds(2)).send(PACKET);

    assertThat(failure())
        .hasMessageContaining("A ping was not answered")
        .matches(cause -> cause.failure().retryable());
    assertThat(events).isEmpty();
    assertThat(doubao.asr(0).isOpen()).isTrue();
  }

  @Test
  void theQueueIsBoundedAndACancelRacingItsSendersBlocksNobody() throws Exception {
    WebSocketLink flooded = started(LONG);
    doubao.asr(0).stopReading();
    while (events.stream().noneMatch(DoubaoException.class::isInstance)) {
      flooded.send(PACKET);
    }
    assertThat(failure()).hasMessageContaining("More than 4 MiB");

    events.clear();
    WebSocketLink socket = started(LONG);
    doubao.asr(1).stopReading();
    while (!socket.isBacklogged()) {
      socket.send(PACKET);
    }
    var sender =
        new Background<Void>(
            false,
            () -> {
              IntStream.range(0, 200).forEach(_ -> socket.send(PACKET));
              return null;
            });
    scope.close();
    sender.result();
    doubao.asr(1).resumeReading();
    doubao.asr(1).awaitClosed();
    assertThat(events).noneMatch(DoubaoException.class::isInstance);
  }

  @Test
  void aHundredClosesThatAreNeverAnsweredAllEnd() throws Exception {
    doubao.always(ASR, Fault.ignoreClose());
    var sockets = new ArrayList<WebSocketLink>();
    for (int i = 0; i < 100; i++) {
      sockets.add(started(LONG));
    }
    sockets.forEach(WebSocketLink::close);

    doubao.awaitOpenConnections(0);
    assertThat(events).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUnansweredHandshakeIsDroppedAtTheDeadlineOrOnCancel(boolean cancel) throws Exception {
    try (var server = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
      open(
          URI.create("http://127.0.0.1:" + server.getLocalPort()),
          cancel ? LONG : Duration.ofSeconds(2));
      try (Socket peer = server.accept()) {
        if (cancel) {
          scope.close();
        } else {
          assertThat(failure().kind()).isEqualTo(Kind.TIMEOUT);
        }
        peer.setSoTimeout(60_000);
        assertThat(peer.getInputStream().readAllBytes()).hasSizeLessThan(2_000);
      }
      assertThat(events).isEmpty();
    }
  }

  @Test
  void noConnectionOutlivesACancelThatRacesItsHandshake() {
    var random = new Random(1);
    for (int i = 0; i < 300; i++) {
      WebSocketLink socket = open(doubao.uri(), LONG);
      LockSupport.parkNanos(random.nextInt(3_000_000));
      socket.abort();
    }
    long deadline = Background.deadline();
    while (doubao.openSockets() > 0 && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(10_000_000);
    }
    assertThat(doubao.openSockets()).isZero();
  }
}
