package dev.antiphon.providers.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.providers.testing.Ports;
import dev.antiphon.providers.testing.http.LoopbackCertificate;
import dev.antiphon.providers.testing.http.SimulatorRequest;
import dev.antiphon.providers.testing.http.SimulatorResponse;
import dev.antiphon.providers.testing.http.SimulatorServer;
import dev.antiphon.providers.testing.http.Transport;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient.Version;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// One host's connections, against a real server, with sweeps in the test's own time.
class HostConnectionsTest {
  private static final Duration PATIENT = Duration.ofMinutes(1);

  @FunctionalInterface
  private interface Step {
    void run() throws IOException, InterruptedException;
  }

  private final SSLContext formerTrust = SSLContext.getDefault();
  private final AtomicLong skipped = new AtomicLong();
  private final AtomicInteger requests = new AtomicInteger();
  private final AtomicInteger probes = new AtomicInteger();
  private volatile Step onRequest = () -> {};
  private volatile Step onProbe = () -> {};
  private volatile Runnable sweep = () -> {};
  private SimulatorServer server;
  private HostConnections host;

  HostConnectionsTest() throws Exception {}

  private void serve(Transport transport) throws IOException {
    SSLContext.setDefault(LoopbackCertificate.get().context());
    server = new SimulatorServer(Ports.freePort(), transport, this::answer);
    host =
        new HostConnections(
            URI.create(server.origin() + "/"),
            () -> System.nanoTime() + skipped.get(),
            task -> sweep = task);
  }

  /// Also waits until the spare connection is ready.
  private void serveWarm(Transport transport) throws Exception {
    serve(transport);
    ask();
    await(() -> probes.get() == 2 && host.isSettled());
  }

  @AfterEach
  void leavesNoConnection() throws Exception {
    try (SimulatorServer closing = server) {
      pass(HostConnections.HOST_IDLE);
      await(() -> closing.openConnections() == 0);
      assertThat(closing.takeViolations()).isEmpty();
    } finally {
      SSLContext.setDefault(formerTrust);
    }
  }

  @ParameterizedTest(name = "{1} at once, {0} to a connection")
  @CsvSource({"1, 5, 8", "10, 45, 8", "100, 150, 4", "128, 150, 4", "250, 260, 5"})
  void aColdStartOpensOnlyTheConnectionsThatItNeeds(int limit, int size, int mostConnections)
      throws Exception {
    serve(Transport.HOSTED.withMaxStreams(limit));

    assertThat(crowd(size).run(this::ask)).containsOnly(Version.HTTP_2);
    assertThat(requests).hasValue(size);
    assertThat(server.acceptedConnections()).isLessThanOrEqualTo(mostConnections);
  }

  @Test
  void requestsBeyondTheLastConnectionGoByHttp1() throws Exception {
    serve(Transport.HOSTED.withMaxStreams(1));

    assertThat(crowd(HostConnections.MAX_CONNECTIONS + 3).run(this::ask))
        .filteredOn(Version.HTTP_2::equals)
        .hasSizeBetween(1, HostConnections.MAX_CONNECTIONS);
  }

  @Test
  void aServerWithoutHttp2KeepsItsConnectionsToo() throws Exception {
    serve(Transport.TLS_HTTP1);

    assertThat(crowd(5).run(this::ask)).containsOnly(Version.HTTP_1_1);
    int opened = server.acceptedConnections();
    onRequest = () -> {};
    ask();

    assertThat(server.acceptedConnections()).isEqualTo(opened).isBetween(5, 6);
    assertThat(probes).hasValue(1);
  }

  @Test
  void cancelledRepliesCostNoConnection() throws Exception {
    serveWarm(Transport.HOSTED.withMaxStreams(10));
    var begun = new Semaphore(0);
    onRequest =
        () -> {
          begun.release();
          OpenAiSimulator.stall();
        };

    for (int i = 0; i < 30; i++) {
      var call = new HttpCall(_ -> host.lease());
      FutureTask<?> reply = start(() -> call.send(this::post, deadline()));
      begun.acquire();
      call.close();
      assertThatThrownBy(reply::get).hasCauseInstanceOf(InterruptedException.class);
    }

    assertThat(server.acceptedConnections()).isEqualTo(2);
  }

  @Test
  void theSpareTakesOverAfterGoAwayWhileNoNewConnectionCanOpen() throws Exception {
    serveWarm(Transport.HOSTED.withMaxRequests(10));
    var held = new CountDownLatch(1);
    onProbe = held::await;

    for (int i = 0; i < 15; i++) {
      askOnce();
    }

    assertThat(requests).hasValue(1 + 15);
    await(() -> probes.get() == 3);
    assertThat(server.acceptedConnections()).isEqualTo(3);
    held.countDown();
  }

  @Test
  void aConnectionIsLeftBeforeNginxWouldEndIt() throws Exception {
    serveWarm(Transport.HOSTED);
    Lease first = host.lease().get();
    first.release(true);

    int served = 2;
    for (Lease next = first; next.client().equals(first.client()) && served < 1000; served++) {
      next = host.lease().get();
      next.release(true);
    }

    assertThat(served).isBetween(900, 999);
  }

  @Test
  void aResponseThatHasComeOutlivesItsConnection() throws Exception {
    serveWarm(Transport.HOSTED);
    var large = HttpRequest.BodyPublishers.ofByteArray(new byte[1 << 20]);
    HttpRequest request = SharedClient.request(post().uri()).POST(large).build();
    try (var call = new HttpCall(_ -> host.lease())) {
      call.sendOnce(request, deadline());
      pass(HostConnections.HOST_IDLE);
      await(() -> server.openConnections() == 0);

      int length = 0;
      for (byte[] bytes; (bytes = call.read(deadline())) != null; ) {
        length += bytes.length;
      }
      assertThat(length).isEqualTo(1 << 20);
    }
  }

  @Test
  void aRestartedServerGetsNoStampede() throws Exception {
    serveWarm(Transport.HOSTED);
    server.kill();
    assertThatThrownBy(this::ask).isInstanceOf(IOException.class);
    assertThatThrownBy(this::ask).isInstanceOf(ConnectException.class);
    server.restart();
    await(host::isSettled);

    assertThat(crowd(50).run(this::ask)).containsOnly(Version.HTTP_2);
    assertThat(server.acceptedConnections()).isLessThanOrEqualTo(2 + 2);
  }

  @Test
  void aRequestOnAConnectionThatBreaksIsSentOnceMore() throws Exception {
    serveWarm(Transport.HOSTED);
    onRequest = SimulatorServer::resetOwnConnection;

    assertThatThrownBy(this::ask).isInstanceOf(IOException.class);
    assertThat(requests).hasValue(1 + 2);
  }

  @Test
  void unlessItMustNotBeRepeated() throws Exception {
    serveWarm(Transport.HOSTED);
    onRequest = SimulatorServer::resetOwnConnection;

    assertThatThrownBy(this::askOnce).isInstanceOf(IOException.class);
    assertThat(requests).hasValue(1 + 1);
  }

  @Test
  void orItsConnectionWasNew() throws Exception {
    serve(Transport.HOSTED);
    onRequest = SimulatorServer::resetOwnConnection;

    assertThatThrownBy(this::ask).isInstanceOf(IOException.class);
    assertThat(requests).hasValue(1);
  }

  @Test
  void aResetStreamIsNotSentAgainAndKeepsItsConnection() throws Exception {
    serveWarm(Transport.HOSTED);
    onRequest = HostConnectionsTest::drop;

    assertThatThrownBy(this::ask).hasMessageContaining("RST_STREAM");
    assertThatThrownBy(this::ask).hasMessageContaining("RST_STREAM");

    assertThat(requests).hasValue(1 + 2);
    assertThat(server.acceptedConnections()).isEqualTo(2);
  }

  @Test
  void quietConnectionsAreProbedAndDeadOnesReplaced() throws Exception {
    serveWarm(Transport.HOSTED);
    pass(HostConnections.QUIET);
    await(() -> probes.get() == 4 && host.isSettled());
    assertThat(server.acceptedConnections()).isEqualTo(2);

    server.resetConnections();
    pass(HostConnections.QUIET);

    await(() -> server.acceptedConnections() > 2 && server.openConnections() > 0);
  }

  @Test
  void aConnectionThatLeavesARequestUnansweredIsPassedOverUntilItAnswersAProbe() throws Exception {
    serveWarm(Transport.HOSTED);
    var held = new CountDownLatch(1);
    onProbe = held::await;
    Lease unanswered = host.lease().get();
    skipped.addAndGet(HostConnections.OVERDUE.toNanos());

    Lease retry = host.lease().get();
    assertThat(retry.client()).isNotEqualTo(unanswered.client());
    held.countDown();
    await(host::isSettled);
    Lease later = host.lease().get();
    assertThat(later.client()).isEqualTo(unanswered.client());
    List.of(unanswered, retry, later).forEach(lease -> lease.release(true));
  }

  @Test
  void connectionsThatOnlyAPeakNeededAreClosed() throws Exception {
    serve(Transport.HOSTED.withMaxStreams(2));
    crowd(8).run(this::ask);
    await(host::isSettled);
    assertThat(server.openConnections()).isGreaterThan(3);

    pass(HostConnections.SURPLUS_IDLE);

    await(() -> server.openConnections() == 2);
  }

  @Test
  void aServerThatDropsProbesIsAskedByHttp1UntilItAnswersOne() throws Exception {
    serve(Transport.HOSTED);
    onProbe = HostConnectionsTest::drop;
    assertThat(ask()).isEqualTo(Version.HTTP_1_1);

    onProbe = () -> {};
    pass(HostConnections.HTTP2_RETRY);

    await(() -> ask() == Version.HTTP_2);
  }

  @Test
  void soIsOneThatEndsEachConnectionAfterOneRequest() throws Exception {
    serve(Transport.HOSTED.withMaxRequests(1));

    assertThat(askOnce()).isEqualTo(Version.HTTP_1_1);
  }

  @Test
  void theWaitForAConnectionHasADeadlineAndCanBeCancelled() throws Exception {
    serve(Transport.HOSTED);
    var held = new CountDownLatch(1);
    onProbe = held::await;
    var cancelled = new HttpCall(_ -> host.lease());
    FutureTask<?> waiting = start(() -> cancelled.send(this::post, deadline()));
    await(() -> probes.get() == 1);

    cancelled.close();
    assertThatThrownBy(waiting::get).hasCauseInstanceOf(InterruptedException.class);
    try (var late = new HttpCall(_ -> host.lease())) {
      assertThatThrownBy(() -> late.send(this::post, System.nanoTime()))
          .isInstanceOf(TimeoutException.class);
    }
    held.countDown();
    ask();

    assertThat(requests).hasValue(1);
  }

  @Test
  void anUntrustedCertificateIsRefused() throws Exception {
    serve(Transport.HOSTED);
    SSLContext.setDefault(formerTrust);

    assertThatThrownBy(this::ask).isInstanceOf(SSLHandshakeException.class);
    assertThat(server.acceptedConnections()).isOne();
  }

  private void answer(SimulatorRequest request, SimulatorResponse response)
      throws IOException, InterruptedException {
    boolean probe = request.method.equals("OPTIONS");
    (probe ? probes : requests).incrementAndGet();
    (probe ? onProbe : onRequest).run();
    response.begin(probe ? 405 : 200, Map.of());
    response.write(request.body, true);
  }

  private static void drop() throws IOException {
    throw new IOException("Dropped by the test");
  }

  private Crowd crowd(int size) {
    var crowd = new Crowd(size);
    onRequest = crowd::gather;
    return crowd;
  }

  private HttpRequest post() {
    return SharedClient.request(URI.create(server.origin() + "/"))
        .POST(HttpRequest.BodyPublishers.ofString("Hi"))
        .build();
  }

  private Version ask() throws Exception {
    try (var call = new HttpCall(_ -> host.lease())) {
      Version version = call.send(this::post, deadline()).version();
      assertThat(call.readError(deadline())).isEqualTo("Hi");
      return version;
    }
  }

  private Version askOnce() throws Exception {
    try (var call = new HttpCall(_ -> host.lease())) {
      Version version = call.sendOnce(post(), deadline()).version();
      assertThat(call.readError(deadline())).isEqualTo("Hi");
      return version;
    }
  }

  private void pass(Duration time) {
    skipped.addAndGet(time.toNanos());
    sweep.run();
  }

  private static long deadline() {
    return System.nanoTime() + PATIENT.toNanos();
  }

  private static <T> FutureTask<T> start(Callable<T> work) {
    var task = new FutureTask<>(work);
    Thread.startVirtualThread(task);
    return task;
  }

  private static void await(Callable<Boolean> condition) throws Exception {
    for (long end = deadline(); !condition.call(); Thread.sleep(2)) {
      assertThat(end - System.nanoTime()).as("the time left to wait").isPositive();
    }
  }
}
