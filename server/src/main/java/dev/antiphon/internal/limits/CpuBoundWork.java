package dev.antiphon.internal.limits;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/// Keeps long computations from delaying audio. Nothing preempts a virtual thread, so a few readers
/// with large input would hold every carrier unless they yield every few milliseconds.
public final class CpuBoundWork {
  private static final long PAUSE_NANOS = 200_000;

  private static final long SLICE_NANOS = 1_000_000;
  private static final long PERMIT_TIMEOUT_SECONDS = 10;

  /// Yielding is not enough: many such threads would still fill every carrier's queue.
  private static final Semaphore PERMITS =
      new Semaphore(Math.max(1, Runtime.getRuntime().availableProcessors() / 2), true);

  private CpuBoundWork() {}

  /// Runs work that never blocks, on at most half of the cores. If the wait for a permit times out
  /// or is interrupted, it runs without one.
  public static <T> T run(Supplier<T> work) {
    boolean hasPermit = false;
    try {
      hasPermit = PERMITS.tryAcquire(PERMIT_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    try {
      return work.get();
    } finally {
      if (hasPermit) {
        PERMITS.release();
      }
    }
  }

  /// Yields if a slice has passed since that [System#nanoTime]. Returns the current slice's start.
  public static long yieldIfDue(long sliceStart) {
    if (System.nanoTime() - sliceStart < SLICE_NANOS) {
      return sliceStart;
    }
    yieldCarrier();
    return System.nanoTime();
  }

  /// Parks, since after `Thread.yield` a carrier would run nothing but its local queue.
  public static void yieldCarrier() {
    LockSupport.parkNanos(PAUSE_NANOS);
  }
}
