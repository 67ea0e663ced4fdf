package dev.antiphon.internal.transport;

import dev.antiphon.media.internal.thread.SharedThreads;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/// Enforces the deadlines of all WebSocket and HTTP connections, from one thread.
final class Watchdog {
  /// How long listeners get to clean up at a stop, once their connections have been aborted.
  private static final Duration CLEAN_UP = Duration.ofSeconds(5);

  private final SocketTimeouts timeouts;
  private final PendingConnections pending;
  private final Set<WebSocketConnection> connections = ConcurrentHashMap.newKeySet();
  private final CountDownLatch drained = new CountDownLatch(1);
  private final Thread thread = SharedThreads.virtual("socket-watchdog").unstarted(this::watch);
  private boolean stopping;

  Watchdog(SocketTimeouts timeouts, PendingConnections pending) {
    this.pending = pending;
    this.timeouts = timeouts;
  }

  void start() {
    thread.start();
  }

  /// Watches a connection until [#remove], and says whether the server still takes new ones.
  synchronized boolean add(WebSocketConnection connection) {
    connections.add(connection);
    return !stopping;
  }

  synchronized void remove(WebSocketConnection connection) {
    connections.remove(connection);
    signalIfDrained();
  }

  /// Closes every connection with 1001, waits for their listeners, and says whether all finished.
  boolean stop() throws InterruptedException {
    synchronized (this) {
      stopping = true;
      signalIfDrained();
    }
    try {
      connections.forEach(each -> each.close(Rfc6455.GOING_AWAY, "The server is stopping"));
      return drained.await(timeouts.close().plus(CLEAN_UP).toNanos(), TimeUnit.NANOSECONDS);
    } finally {
      thread.interrupt();
      connections.forEach(WebSocketConnection::abort);
    }
  }

  private void signalIfDrained() {
    if (stopping && connections.isEmpty()) {
      drained.countDown();
    }
  }

  private void watch() {
    Duration checkInterval = timeouts.checkInterval();
    try {
      while (true) {
        Thread.sleep(checkInterval);
        long nowNanos = System.nanoTime();
        for (WebSocketConnection connection : connections) {
          connection.enforce(timeouts, nowNanos);
        }
        pending.dropIf(each -> each.isOverdue(nowNanos));
      }
    } catch (InterruptedException _) {
      // The server has stopped.
    }
  }
}
