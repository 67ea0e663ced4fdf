package dev.antiphon.providers.internal.streaming;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.http.WebSocketLink;
import dev.antiphon.providers.internal.session.Failure;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/// One connection of a [CallSocket]. A subclass keeps the requests that are on it.
///
/// **Threads.** The client's receive loop only queues each message. The connection's own reader
/// parses it and calls the subclass. This object's monitor guards the state of both classes.
///
/// **When full.** The connection fails at 32 MiB of unread messages.
public abstract class VendorConnection {
  /// What a request ends with when its call, or its attempt, is over.
  public static final Failure CANCELLED =
      Failure.of(Failure.Kind.INTERRUPTED, "cancelled", "The request was cancelled");

  private static final long MAX_UNREAD_CHARS = 32 << 20;
  private static final int MESSAGE_OVERHEAD_CHARS = 64;
  private static final int HANDSHAKE_PATIENCES = 3;

  protected final SocketFailures failures;
  protected final long patienceNanos;
  private final SocketProtocol protocol;
  private final CallSocket<?> owner;
  private final Scope scope;
  private final WebSocketLink link;
  private final long keepAliveNanos;
  private final long handshakeNanos;
  private final long createdAt = System.nanoTime();

  /// Each is a message's `String`, or the `Throwable` that ended the link.
  private final BlockingQueue<Object> unread = new LinkedBlockingQueue<>();

  private final AtomicLong unreadChars = new AtomicLong();
  private volatile boolean open;
  private volatile long openedAt;
  private volatile long sentAt = createdAt;
  private boolean awaitingAnswer;
  private long awaitedSince;
  private int requests;
  private boolean retired;
  private boolean ended;

  /// A connection that calls [#idle] whenever nothing has been sent for `keepAlive`.
  protected VendorConnection(CallSocket<?> owner, Duration keepAlive) {
    this.owner = owner;
    protocol = owner.protocol;
    scope = owner.call.child();
    failures = new SocketFailures(protocol);
    patienceNanos = protocol.endpoint().patience().toNanos();
    keepAliveNanos = keepAlive.toNanos();
    handshakeNanos =
        Math.max(HANDSHAKE_PATIENCES * patienceNanos, protocol.endpoint().timeout().toNanos() / 3);
    link = new WebSocketLink(scope, protocol.endpoint().timeout(), new Receiver());
    link.setFinalMessage(protocol.farewell());
  }

  /// Takes a message that is no error, on the reader. What it throws ends the connection.
  protected abstract void received(JsonNode message, int chars);

  /// Takes an error message, on the reader, and says whether the connection can go on.
  protected boolean survives(JsonNode message, Failure error) {
    return false;
  }

  /// Nothing has been sent for a while. It runs on the reader.
  protected abstract void idle();

  /// Fails the requests. It is called once, on any thread, and no request is claimed after it.
  protected abstract void ended(Failure cause);

  protected final void send(String message) {
    sentAt = System.nanoTime();
    link.send(message);
  }

  protected final void send(byte[] message) {
    sentAt = System.nanoTime();
    link.send(message);
  }

  /// Notes that a healthy service would now send something.
  protected final synchronized void expectAnswer() {
    if (!awaitingAnswer) {
      awaitingAnswer = true;
      awaitedSince = System.nanoTime();
    }
  }

  /// Has later requests go to a new connection. The caller must not hold the monitor.
  protected final void replace() {
    owner.replace(this);
  }

  /// Ends a request that [CallSocket#acquire] put here. The caller must not hold the monitor.
  protected final void release() {
    boolean overdue;
    boolean unused;
    synchronized (this) {
      overdue = isOverdue();
      requests--;
      awaitingAnswer &= requests > 0 || overdue;
      unused = retired && requests == 0;
      notifyAll();
    }
    if (unused) {
      scope.close();
    } else if (overdue) {
      replace();
    }
  }

  protected final boolean isOpen() {
    return open;
  }

  final Duration timeOpen() {
    return open ? Duration.ofNanos(System.nanoTime() - openedAt) : Duration.ZERO;
  }

  /// Connects, on the reader, since the call thread must not wait even for a name look-up.
  final void start() {
    scope.own(() -> end(CANCELLED));
    scope.fork("vendor-socket", this::read);
  }

  /// Adds a request if `admit` takes it within a moment, and the connection is fit for one.
  final synchronized boolean claim(BooleanSupplier admit) throws InterruptedException {
    long deadline = System.nanoTime() + patienceNanos / 4;
    while (!ended && !retired && !isOverdue()) {
      if (admit.getAsBoolean()) {
        requests++;
        return true;
      }
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        break;
      }
      NANOSECONDS.timedWait(this, left);
    }
    return false;
  }

  final synchronized void claimFirst(BooleanSupplier admit) {
    if (!admit.getAsBoolean()) {
      throw new IllegalStateException("A new connection has no room");
    }
    requests++;
  }

  /// Takes no more requests, and closes after those that it has.
  final void retire() {
    boolean unused;
    synchronized (this) {
      retired = true;
      unused = requests == 0;
      notifyAll();
    }
    if (unused) {
      scope.close();
    }
  }

  /// A retry must not go down the socket that has just swallowed its request.
  private boolean isOverdue() {
    long now = System.nanoTime();
    return open
        ? awaitingAnswer && Math.min(now - awaitedSince, now - openedAt) > patienceNanos
        : now - createdAt > handshakeNanos;
  }

  private void read() throws InterruptedException {
    try {
      link.connect(protocol.uri(), protocol.headers());
      while (true) {
        if (System.nanoTime() - sentAt >= keepAliveNanos) {
          sentAt = System.nanoTime();
          idle();
        }
        switch (unread.poll(sentAt + keepAliveNanos - System.nanoTime(), NANOSECONDS)) {
          case String message -> dispatch(message);
          case Throwable cause -> throw failures.transport(cause).toException();
          case null, default -> {}
        }
      }
    } catch (RuntimeException e) {
      end(Failure.of(e));
    } finally {
      scope.close();
    }
  }

  private void dispatch(String text) {
    unreadChars.addAndGet(-text.length() - MESSAGE_OVERHEAD_CHARS);
    JsonNode message = Json.parse(text);
    if (!message.isObject()) {
      throw failures.unreadable("a message that is not a JSON object").toException();
    }
    synchronized (this) {
      awaitingAnswer = false;
    }
    if (protocol.isError(message)) {
      Failure error = failures.reported(message);
      if (!survives(message, error)) {
        throw error.toException();
      }
    } else {
      received(message, text.length());
    }
  }

  private void end(Failure cause) {
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
      notifyAll();
    }
    owner.lost(this, cause);
    ended(cause);
  }

  private final class Receiver implements WebSocketLink.Listener {
    @Override
    public void opened() {
      openedAt = System.nanoTime();
      open = true;
    }

    @Override
    public void text(String message) {
      if (unreadChars.addAndGet(message.length() + MESSAGE_OVERHEAD_CHARS) <= MAX_UNREAD_CHARS) {
        unread.add(message);
      } else {
        link.abort();
        failed(failures.unreadable("more than can be read").toException());
      }
    }

    @Override
    public void binary(byte[] message) {} // None of these vendors sends any.

    @Override
    public void drained() {}

    @Override
    public void failed(Throwable cause) {
      unread.add(cause);
    }
  }
}
