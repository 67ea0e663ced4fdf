package dev.antiphon.providers.internal.streaming;

import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.session.Failure;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// A call's one socket to a vendor, which is kept ready for the next request.
///
/// A connection that is lost is made again in the background, after a random wait that doubles with
/// each failure. A refusal that would only be repeated, such as of the key, stops that. A request
/// that finds no connection makes one at once, since its caller decides when to try.
///
/// A connection that is full, or has left a request unanswered, is replaced. It closes once its
/// requests have ended, so only until then are there two.
///
/// **Threads.** Any. This monitor is taken before a connection's, and never after.
public final class CallSocket<C extends VendorConnection> {
  /// A connection that lasted this many times the endpoint's patience was sound.
  private static final int SOUND_PATIENCES = 10;

  /// By default the longest wait is 32 to 64 s.
  private static final int MAX_DOUBLINGS = 7;

  final Scope call;
  final SocketProtocol protocol;
  private final Function<CallSocket<C>, C> factory;
  private @Nullable C current;
  private @Nullable Scope reconnection;
  private int doublings;

  private CallSocket(Scope call, SocketProtocol protocol, Function<CallSocket<C>, C> factory) {
    this.call = call;
    this.protocol = protocol;
    this.factory = factory;
  }

  /// Starts to connect, and does not wait.
  public static <C extends VendorConnection> CallSocket<C> open(
      Scope call, SocketProtocol protocol, Function<CallSocket<C>, C> factory) {
    var socket = new CallSocket<>(call, protocol, factory);
    socket.replace(null);
    return socket;
  }

  /// Puts a request on a connection, which may still be opening, and returns that.
  ///
  /// @param admit adds the request if there is room, which a new connection must have. It runs
  ///   under the connection's monitor.
  public C acquire(Predicate<C> admit) throws InterruptedException {
    while (true) {
      C seen = current();
      if (seen != null && seen.claim(() -> admit.test(seen))) {
        return seen;
      }
      C made;
      synchronized (this) {
        if (current != null && !current.equals(seen)) {
          continue; // Another request has made one meanwhile.
        }
        made = factory.apply(this);
        // Before it starts, so that the request hears of even an instant refusal.
        made.claimFirst(() -> admit.test(made));
        current = made;
      }
      start(made, seen);
      return made;
    }
  }

  private synchronized @Nullable C current() {
    return current;
  }

  /// Makes a new connection, unless another has taken the place of `old` already.
  void replace(@Nullable VendorConnection old) {
    C made;
    synchronized (this) {
      if (!Objects.equals(current, old) || call.isCancelled()) {
        return;
      }
      made = factory.apply(this);
      current = made;
    }
    start(made, old);
  }

  private void start(C made, @Nullable VendorConnection old) {
    if (old != null) {
      old.retire();
    }
    made.start();
  }

  synchronized void lost(VendorConnection connection, Failure cause) {
    if (!connection.equals(current)) {
      return;
    }
    current = null;
    if (reconnection != null) {
      reconnection.close();
    }
    Duration patience = protocol.endpoint().patience();
    boolean sound = connection.timeOpen().compareTo(patience.multipliedBy(SOUND_PATIENCES)) >= 0;
    if (sound) {
      doublings = 0;
    } else if (!cause.retryable()) {
      return;
    }
    long least = (patience.toMillis() << doublings) / 4;
    long millis =
        Math.max(least, cause.retryAfter().toMillis())
            + ThreadLocalRandom.current().nextLong(least + 1);
    doublings = Math.min(doublings + 1, MAX_DOUBLINGS);
    reconnection = call.child();
    reconnection.fork(
        "vendor-reconnect",
        () -> {
          TimeUnit.MILLISECONDS.sleep(millis);
          replace(null);
        });
  }
}
