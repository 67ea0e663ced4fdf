package dev.antiphon.internal.dialect.xiaozhi;

import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.transport.Socket;
import dev.antiphon.media.internal.ring.Signal;
import java.time.Duration;

/// Closes a socket at a deadline that can be moved, since a device never hangs up by itself. Any
/// thread may use it.
final class ClosingTimer implements AutoCloseable {
  private final Signal sooner = new Signal();
  private final Thread thread;
  private long dueNanos;
  private String reason;

  ClosingTimer(Call call, Socket socket, Duration delay, String reason) {
    dueNanos = System.nanoTime() + delay.toNanos();
    this.reason = reason;
    thread =
        Thread.ofVirtual()
            .name(call.id() + "-closing-timer")
            .uncaughtExceptionHandler(call::threadDied)
            .start(() -> run(socket));
  }

  /// Replaces the deadline. Putting it off wakes no thread.
  synchronized void closeAfter(Duration delay, String why) {
    long before = dueNanos;
    dueNanos = System.nanoTime() + delay.toNanos();
    reason = why;
    if (dueNanos - before < 0) {
      sooner.wake();
    }
  }

  private synchronized long due() {
    return dueNanos;
  }

  private void run(Socket socket) {
    try {
      for (long due = due(); due - System.nanoTime() > 0; due = due()) {
        sooner.awaitUntil(due);
      }
      synchronized (this) {
        socket.close(1000, reason);
      }
    } catch (InterruptedException _) {
      // The socket has closed.
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
