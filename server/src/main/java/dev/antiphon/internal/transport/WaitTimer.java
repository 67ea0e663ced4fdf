package dev.antiphon.internal.transport;

import java.time.Duration;

/// Times a wait for the watchdog, which reads it from its own thread.
final class WaitTimer {
  private static final long STOPPED = Long.MIN_VALUE;

  private volatile long startNanos = STOPPED;

  void start() {
    startNanos = System.nanoTime();
  }

  void stop() {
    startNanos = STOPPED;
  }

  boolean isRunning() {
    return startNanos != STOPPED;
  }

  boolean exceeds(Duration limit, long nowNanos) {
    long start = startNanos;
    return start != STOPPED && nowNanos - start > limit.toNanos();
  }
}
