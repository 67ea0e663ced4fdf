package dev.antiphon.providers.internal.http;

import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Finds a connection that has died without a word, whose writes the kernel still takes.
///
/// One period in which nothing is received brings a ping, and a second the end. It costs one timer
/// a period, and a flag for each message. Any thread may call any method.
final class Heartbeat {
  private final Duration period;
  private final Consumer<Throwable> dead;
  private volatile boolean received;
  private volatile boolean stopped;
  private volatile @Nullable Future<?> timer;

  Heartbeat(Duration period, Consumer<Throwable> dead) {
    this.period = period;
    this.dead = dead;
  }

  void start(WebSocket socket) {
    checkLater(socket, false);
  }

  void received() {
    received = true;
  }

  void stop() {
    stopped = true;
    Future<?> pending = timer;
    if (pending != null) {
      pending.cancel(false);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It fails only when it is stopped.
  private void checkLater(WebSocket socket, boolean pinged) {
    var due = new CompletableFuture<Boolean>();
    due.thenRunAsync(() -> check(socket, pinged), Thread::startVirtualThread);
    timer = due.completeOnTimeout(true, period.toNanos(), TimeUnit.NANOSECONDS);
    if (stopped) {
      due.cancel(false);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A ping that fails goes unanswered.
  private void check(WebSocket socket, boolean pinged) {
    if (received) {
      received = false;
      checkLater(socket, false);
    } else if (pinged) {
      dead.accept(
          new TimeoutException("A ping was not answered within " + period.toMillis() + " ms"));
    } else {
      socket.sendPing(ByteBuffer.allocate(0));
      checkLater(socket, true);
    }
  }
}
