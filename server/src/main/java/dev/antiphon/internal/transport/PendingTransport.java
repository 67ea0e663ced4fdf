package dev.antiphon.internal.transport;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/// A connection's bytes until it carries a call, held to the [PendingLimits] and the time-outs.
///
/// **Threads.** As for any [Transport]. The acceptor and the watchdog may drop it, which interrupts
/// the reader.
final class PendingTransport implements Transport, PendingConnections.Pending {
  static final int SMALL_REQUEST_BYTES = 16 * 1024;

  /// Above the longest request line, headers and body together.
  static final int MAX_REQUEST_BYTES = 512 * 1024;

  /// The parser's memory for each read. It is counted, since a request may come a byte at a time.
  private static final int BYTES_PER_READ = 64;

  private static final int WRITE_BYTES = 16 * 1024;

  /// Reads and writes that skip the throttle: enough for one request and its response.
  private static final int FREE_TRANSFERS = 4;

  /// A client sends its request at once. A TLS handshake takes round trips first.
  private static final Duration GRACE = Duration.ofMillis(250);

  private static final Duration TLS_GRACE = Duration.ofSeconds(1);

  /// A route's time to answer, in which its connection is not dropped for room.
  private static final Duration SERVING_GRACE = Duration.ofSeconds(2);

  private enum State {
    SERVING,
    AWAITING_CLIENT,
    AWAITING_TLS_THROTTLE
  }

  private final PlainTransport plain;
  private final InetSocketAddress remote;
  private final InetSocketAddress local;
  private final PendingLimits limits;
  private final SocketTimeouts timeouts;
  private volatile @Nullable Thread reader;
  private volatile State state = State.SERVING;
  private volatile long graceEndNanos;
  private volatile long deadlineNanos;
  private volatile boolean hasRead;
  private volatile boolean answered;

  // Reader only, except that another thread writes a refusal's close frame.
  private Transport transport;
  private long requestDeadlineNanos;
  private int requestBytes;
  private int transfers;

  PendingTransport(
      SocketChannel channel, SocketPoller poller, PendingLimits limits, SocketTimeouts timeouts)
      throws IOException {
    remote = (InetSocketAddress) channel.getRemoteAddress();
    local = (InetSocketAddress) channel.getLocalAddress();
    plain = new PlainTransport(channel, poller);
    this.limits = limits;
    this.timeouts = timeouts;
    transport = plain;
    deadlineNanos = nanosFromNow(timeouts.request()); // Until its thread runs.
  }

  /// The reader's first step. TLS is set up only once the client has sent something.
  void open(@Nullable SSLContext tls) throws IOException, InterruptedException {
    reader = Thread.currentThread();
    graceEndNanos = nanosFromNow(GRACE);
    requestDeadlineNanos = nanosFromNow(timeouts.request());
    if (tls != null) {
      awaitClientUntil(requestDeadlineNanos);
      plain.awaitInput();
      state = State.AWAITING_TLS_THROTTLE;
      limits.tlsHandshakes().await();
      graceEndNanos = nanosFromNow(TLS_GRACE);
      requestDeadlineNanos = nanosFromNow(timeouts.request());
      startServing();
      transport = new TlsTransport(plain, tls);
    }
  }

  /// Lifts the limits, and returns what to use from here on.
  Transport admit() {
    leaveLimits();
    return transport;
  }

  @Override
  public @Nullable ByteBuffer read() throws IOException {
    boolean betweenRequests = answered;
    if (betweenRequests) {
      answered = false;
      requestBytes = 0;
      limits.large().remove(this);
    }
    awaitClientUntil(betweenRequests ? nanosFromNow(timeouts.message()) : requestDeadlineNanos);
    try {
      throttle();
      ByteBuffer received = transport.read();
      hasRead = true;
      if (betweenRequests) {
        requestDeadlineNanos = nanosFromNow(timeouts.request());
      }
      if (received != null) {
        count(received.remaining() + BYTES_PER_READ);
      }
      return received;
    } catch (InterruptedException _) {
      throw dropped();
    } finally {
      startServing();
    }
  }

  @Override
  public boolean hasInput() {
    return plain.hasInput();
  }

  private void count(int bytes) throws IOException, InterruptedException {
    boolean wasSmall = requestBytes <= SMALL_REQUEST_BYTES;
    requestBytes += bytes;
    if (requestBytes > MAX_REQUEST_BYTES) {
      throw new IOException("The request is too long");
    }
    if (wasSmall && requestBytes > SMALL_REQUEST_BYTES) {
      limits.large().add(this);
    }
  }

  @Override
  public void write(ByteBuffer bytes) throws IOException {
    answered = true;
    try {
      for (int at = bytes.position(); at < bytes.limit(); at += WRITE_BYTES) {
        awaitClientUntil(nanosFromNow(timeouts.write()));
        throttle();
        transport.write(bytes.slice(at, Math.min(WRITE_BYTES, bytes.limit() - at)));
      }
    } catch (InterruptedException _) {
      throw dropped();
    } finally {
      startServing();
    }
  }

  private void throttle() throws InterruptedException {
    if (transfers < FREE_TRANSFERS) {
      transfers++;
    } else {
      limits.transfers().await();
    }
  }

  private void awaitClientUntil(long nanos) {
    deadlineNanos = nanos;
    state = State.AWAITING_CLIENT;
  }

  private void startServing() {
    deadlineNanos = nanosFromNow(SERVING_GRACE);
    state = State.SERVING;
  }

  private static long nanosFromNow(Duration wait) {
    return System.nanoTime() + wait.toNanos();
  }

  private IOException dropped() {
    abort();
    return new InterruptedIOException("The connection was dropped");
  }

  InetSocketAddress remote() {
    return remote;
  }

  InetSocketAddress local() {
    return local;
  }

  @Override
  public InetAddress peer() {
    return remote.getAddress();
  }

  @Override
  public boolean mayBeDropped(long nowNanos) {
    return switch (state) {
      case AWAITING_CLIENT -> nowNanos - graceEndNanos > 0 && !awaitsServer();
      case SERVING -> nowNanos - deadlineNanos > 0;
      case AWAITING_TLS_THROTTLE -> false;
    };
  }

  /// A first request that a busy server has yet to read has come in time.
  private boolean awaitsServer() {
    return !hasRead && hasInput();
  }

  @Override
  public boolean isOverdue(long nowNanos) {
    return state == State.AWAITING_CLIENT && nowNanos - deadlineNanos > 0;
  }

  @Override
  public void drop() {
    abort();
    Thread waiting = reader;
    if (waiting != null) {
      waiting.interrupt();
    }
  }

  @Override
  public void abort() {
    plain.abort();
  }

  @Override
  public void close() {
    awaitClientUntil(nanosFromNow(timeouts.close()));
    try {
      transport.close();
    } finally {
      leaveLimits();
    }
  }

  private void leaveLimits() {
    limits.large().remove(this);
    limits.all().remove(this);
  }
}
