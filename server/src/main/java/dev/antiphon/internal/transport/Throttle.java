package dev.antiphon.internal.transport;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/// Holds one kind of work to a rate, by making threads wait in the order that they asked.
final class Throttle {
  /// What may be done at once after a lull. It is short, since calls queue behind it.
  private static final long BURST_NANOS = 25_000_000;

  private final long nanosEach;
  private final AtomicLong nextNanos = new AtomicLong(System.nanoTime() - BURST_NANOS);

  Throttle(int perSecond) {
    nanosEach = TimeUnit.SECONDS.toNanos(1) / perSecond;
  }

  void await() throws InterruptedException {
    long now = System.nanoTime();
    long dueNanos =
        nextNanos.updateAndGet(next -> now + Math.max(next - now, -BURST_NANOS) + nanosEach);
    TimeUnit.NANOSECONDS.sleep(dueNanos - now);
  }
}
