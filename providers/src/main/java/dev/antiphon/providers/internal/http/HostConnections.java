package dev.antiphon.providers.internal.http;

import dev.antiphon.providers.internal.http.Http2Connection.Fault;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/// The connections to one HTTPS host.
///
/// A request takes a stream on the oldest connection that has room. One more connection is kept
/// open and empty, so that neither a rise in load nor a GOAWAY makes a request wait for a
/// handshake. Requests that do find no room wait together, for only as many new connections as they
/// need.
///
/// **Threads.** Any thread may use it. Nothing blocks under its lock.
///
/// **When full.** Beyond [#MAX_CONNECTIONS], requests go by HTTP/1.1, which needs no thread for a
/// connection. So no more wait than those connections can take, and each has its caller's deadline.
final class HostConnections {
  static final int MAX_CONNECTIONS = 64;
  static final Duration SWEEP_INTERVAL = Duration.ofSeconds(5);

  /// A connection that is silent for this long is probed. That finds a dead one, and keeps a live
  /// one from the JDK's idle limit of 30 s and from those of balancers.
  static final Duration QUIET = Duration.ofSeconds(15);

  /// A connection that has answered nothing for this long may have been dropped on the way, and a
  /// retry must not follow the request that it replaces.
  static final Duration OVERDUE = Duration.ofSeconds(2);

  /// How long connections outlast the peak that needed them.
  static final Duration SURPLUS_IDLE = Duration.ofMinutes(2);

  /// How long the last two outlast the last request.
  static final Duration HOST_IDLE = Duration.ofMinutes(10);

  /// How often a host that is in use by HTTP/1.1 is tried with HTTP/2.
  static final Duration HTTP2_RETRY = Duration.ofMinutes(1);

  /// After this many connections in a row that carried nothing, HTTP/1.1 is the better bet.
  private static final int MAX_USELESS = 2;

  private record Waiter(CompletableFuture<Lease> lease, long since) {}

  private final URI probeUri;
  private final LongSupplier clock;
  private final Executor nextSweep;
  private final List<Http2Streams> connections = new ArrayList<>();
  private final Queue<Waiter> waiters = new ArrayDeque<>();
  private @Nullable Http1Connections http1;
  private boolean http1Only;
  private long http2TriedAt;
  private int opening;
  private boolean openingFailed;
  private int useless;

  /// The server's limit on streams, as last found.
  private int limit = Http2Streams.USUAL_LIMIT;

  private boolean inUse;
  private long usedAt;

  /// @param nextSweep runs a task after [#SWEEP_INTERVAL]
  HostConnections(URI probeUri, LongSupplier clock, Executor nextSweep) {
    this.probeUri = probeUri;
    this.clock = clock;
    this.nextSweep = nextSweep;
  }

  /// A place for one request, or the reason that the host cannot be reached. A caller that stops
  /// waiting must cancel it.
  synchronized CompletableFuture<Lease> lease() {
    usedAt = clock.getAsLong();
    if (!inUse) {
      inUse = true;
      nextSweep.execute(this::sweep);
    }
    if (http1Only && hasPassed(HTTP2_RETRY, http2TriedAt)) {
      http2TriedAt = usedAt;
      startOpening();
    }
    for (Http2Streams streams : connections) {
      if (streams.awaited && hasPassed(OVERDUE, streams.awaitedAt)) {
        streams.suspect = true;
        startProbe(streams);
      }
    }
    var lease = new CompletableFuture<Lease>();
    waiters.add(new Waiter(lease, usedAt));
    dispatch();
    return lease;
  }

  /// Whether no connection is being opened or probed.
  synchronized boolean isSettled() {
    return opening == 0 && connections.stream().noneMatch(streams -> streams.probing);
  }

  /// Follows every change: gives out the room that there is, and opens what is lacking.
  private void dispatch() {
    for (int i = 0; i < connections.size() && !waiters.isEmpty(); i++) {
      Http2Streams streams = connections.get(i);
      while (streams.hasRoom() && !streams.isWornOut() && !waiters.isEmpty()) {
        Waiter waiter = waiters.remove();
        if (waiter.lease.complete(new StreamLease(streams, waiter.since))) {
          streams.start();
          streams.usedAt = clock.getAsLong();
          streams.awaitedAt = streams.awaited ? streams.awaitedAt : streams.usedAt;
          streams.awaited = true;
        }
      }
      if (streams.isWornOut()) {
        retire(streams);
        i--;
      }
    }
    waiters.removeIf(waiter -> waiter.lease.isDone());
    int mostOpening = http1Only ? 0 : MAX_CONNECTIONS - connections.size();
    while (inUse && opening < Math.min(lacking(), mostOpening)) {
      startOpening();
    }
    while (waiters.size() > mostOpening * limit) {
      waiters.remove().lease.complete(http1().lease());
    }
  }

  private int lacking() {
    if (connections.isEmpty()) {
      // One at first, since the host may be down or have no HTTP/2.
      return waiters.isEmpty() && openingFailed ? 0 : 1;
    }
    boolean needsSpare = !openingFailed && connections.stream().noneMatch(Http2Streams::isSpare);
    int needed = Math.ceilDiv(waiters.size(), limit) + (needsSpare ? 1 : 0);
    return openingFailed ? Math.min(1, needed) : needed;
  }

  private Http1Connections http1() {
    if (http1 == null || http1.client.isTerminated()) {
      http1 =
          new Http1Connections(
              SharedClient.newWorkingClient().version(HttpClient.Version.HTTP_1_1).build());
    }
    return http1;
  }

  private void startOpening() {
    opening++;
    Thread.startVirtualThread(this::open);
  }

  private void open() {
    Http2Connection connection = null;
    try {
      connection = new Http2Connection();
      opened(connection, connection.open(probeUri));
    } catch (IOException
        | RuntimeException
        | Error e) { // Such as no descriptor or thread to spare.
      IOException failure = e instanceof IOException io ? io : new IOException(e);
      notOpened(failure, connection != null && connection.wasIgnored(failure));
      if (connection != null) {
        connection.close();
      }
    }
  }

  private synchronized void opened(Http2Connection connection, boolean http2) {
    opening--;
    openingFailed = false;
    if (!inUse) {
      connection.close();
    } else if (http2) {
      http1Only = false;
      connections.add(new Http2Streams(connection, limit, clock.getAsLong()));
    } else {
      useHttp1();
      if (http1 == null) {
        http1 = new Http1Connections(connection.client);
      } else {
        connection.close();
      }
    }
    dispatch();
  }

  private synchronized void notOpened(IOException failure, boolean ignored) {
    opening--;
    openingFailed = true;
    if (opening > 0) {
      return;
    }
    if (ignored) {
      countUseless();
    } else {
      waiters.forEach(waiter -> waiter.lease.completeExceptionally(failure));
    }
    dispatch();
  }

  private void countUseless() {
    if (++useless >= MAX_USELESS) {
      useHttp1();
    }
  }

  private void useHttp1() {
    http1Only = true;
    http2TriedAt = clock.getAsLong();
    List.copyOf(connections).forEach(this::retire);
  }

  /// It takes no more requests, and closes after its last.
  private void retire(Http2Streams streams) {
    if (connections.remove(streams) && streams.open == 0) {
      streams.connection.close();
    }
  }

  private void endStream(Http2Streams streams) {
    if (--streams.open == 0 && !connections.contains(streams)) {
      streams.connection.close();
    }
  }

  private synchronized void sweep() {
    if (hasPassed(HOST_IDLE, usedAt) && waiters.isEmpty()) {
      closeAll();
      return;
    }
    nextSweep.execute(this::sweep);
    openingFailed &= connections.isEmpty();
    limit = Http2Streams.USUAL_LIMIT; // It may have risen, and costs one refusal to find again.
    for (int i = connections.size() - 1; i >= 0; i--) {
      Http2Streams streams = connections.get(i);
      streams.limit = limit;
      if (i >= 2 && isSurplus(streams) && isSurplus(connections.get(i - 1))) {
        retire(streams);
      } else if (hasPassed(QUIET, streams.heardAt)) {
        startProbe(streams);
      }
    }
    dispatch();
  }

  private boolean isSurplus(Http2Streams streams) {
    return streams.isSpare() && hasPassed(SURPLUS_IDLE, streams.usedAt);
  }

  private void closeAll() {
    inUse = false;
    http1Only = false;
    useless = 0;
    List.copyOf(connections).forEach(this::retire);
    if (http1 != null) {
      http1.client.shutdown();
      http1 = null;
    }
  }

  private void startProbe(Http2Streams streams) {
    if (!streams.probing) {
      streams.probing = true;
      streams.start();
      Thread.startVirtualThread(() -> probe(streams));
    }
  }

  private void probe(Http2Streams streams) {
    boolean alive = true;
    try {
      streams.connection.probe(probeUri);
    } catch (IOException e) {
      Fault fault = Http2Connection.faultOf(e);
      alive = fault == Fault.FULL || fault == Fault.RESET;
    }
    synchronized (this) {
      streams.probing = false;
      streams.ended++;
      if (alive) {
        streams.heard(clock.getAsLong());
      } else {
        retire(streams);
      }
      endStream(streams);
      dispatch();
    }
  }

  private boolean hasPassed(Duration time, long since) {
    return clock.getAsLong() - since >= time.toNanos();
  }

  private final class StreamLease implements Lease {
    private final Http2Streams streams;
    private final long since;
    private final int endedBefore;
    private boolean over;

    StreamLease(Http2Streams streams, long since) {
      this.streams = streams;
      this.since = since;
      endedBefore = streams.ended;
    }

    @Override
    public HttpClient client() {
      return streams.connection.client;
    }

    @Override
    public void answered() {
      synchronized (HostConnections.this) {
        streams.heard(clock.getAsLong());
        useless = 0;
      }
    }

    @Override
    public void release(boolean complete) {
      synchronized (HostConnections.this) {
        if (!over) {
          over = true;
          streams.ended++;
          endStream(streams);
          dispatch();
        }
      }
    }

    @Override
    public Loss fail(IOException failure) {
      Fault fault = Http2Connection.faultOf(failure);
      synchronized (HostConnections.this) {
        if (over) {
          return Loss.FAILED;
        }
        if (fault == Fault.FULL || fault == Fault.GONE) {
          refused(fault);
          return Loss.UNSENT;
        }
        if (fault == Fault.BROKEN) {
          retire(streams);
        }
        release(false);
        // After GOAWAY, a server ignores the streams that crossed it.
        boolean stale = streams.gone || streams.heardAt - since <= 0;
        return fault == Fault.BROKEN && stale ? Loss.STALE : Loss.FAILED;
      }
    }

    private void refused(Fault fault) {
      over = true;
      endStream(streams);
      // The JDK does not tell the limit, but no more than these streams were in this one's way.
      int others = streams.open + streams.ended - endedBefore;
      if (fault == Fault.FULL && others > 0) {
        streams.limit = Math.min(streams.limit, others);
        limit = streams.limit;
      } else {
        streams.gone = true;
        retire(streams);
        if (streams.open == 0 && streams.ended == 0 && streams.openedAt - since > 0) {
          countUseless();
        }
      }
      dispatch();
    }
  }
}
