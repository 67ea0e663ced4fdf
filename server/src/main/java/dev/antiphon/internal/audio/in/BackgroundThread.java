package dev.antiphon.internal.audio.in;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.antiphon.media.internal.thread.LowPriority;
import dev.antiphon.media.internal.thread.SharedThreads;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/// Computes at low priority for one other thread, its owner.
///
/// The owner keeps its own priority, and does all that touches calls: see [LowPriority] for why.
/// Between tasks it rests, which bounds this thread's share of a busy processor.
final class BackgroundThread implements AutoCloseable {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final long MAX_REST_NANOS = 200_000_000;

  private final BlockingQueue<Runnable> next = new ArrayBlockingQueue<>(1);
  private final AtomicLong restNanos = new AtomicLong();
  private final LongSupplier clock;
  private final Thread thread;
  private volatile boolean closed;

  /// Only [#thread] uses it.
  private boolean lowered;

  BackgroundThread(String name, LongSupplier clock) {
    this.clock = clock;
    thread = SharedThreads.platform(name).start(this::run);
  }

  /// A task that has started runs on after the timeout, and holds up the next.
  <T> T call(Callable<T> task, Duration timeout)
      throws InterruptedException, ExecutionException, TimeoutException {
    long start = clock.getAsLong();
    var future = new FutureTask<>(() -> timed(task, start));
    next.add(future);
    try {
      return future.get(timeout.toNanos(), NANOSECONDS);
    } finally {
      next.clear();
    }
  }

  /// How long the owner should wait before its next call.
  long takeRestNanos() {
    return restNanos.getAndSet(0);
  }

  /// At low priority, a thread rests twice as long as others kept it waiting: not at all on an idle
  /// processor. At ordinary priority it works a quarter of the time.
  static long restAfter(long elapsedNanos, long cpuNanos, boolean lowered) {
    return Math.clamp(
        lowered ? 2 * (elapsedNanos - cpuNanos) : 3 * elapsedNanos, 0, MAX_REST_NANOS);
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
  }

  private <T> T timed(Callable<T> task, long start) throws Exception {
    long cpuStart = THREADS.getCurrentThreadCpuTime();
    try {
      return task.call();
    } finally {
      long cpu = THREADS.getCurrentThreadCpuTime() - cpuStart;
      restNanos.set(restAfter(clock.getAsLong() - start, cpu, lowered));
    }
  }

  private void run() {
    lowered = LowPriority.enter();
    while (!closed) {
      try {
        next.take().run();
      } catch (InterruptedException _) {
        // Closed, or a task left the flag set.
      }
    }
  }
}
