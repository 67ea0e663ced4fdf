package dev.antiphon.internal.limits;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/// Nothing preempts a virtual thread, so a few readers with large input would keep every carrier,
/// and other calls' audio would wait. Such work steps aside every few milliseconds.
public final class CpuBoundWork {
  private static final long PAUSE_NANOS = 200_000;

  private static final long SLICE_NANOS = 1_000_000;
  private static final long PERMIT_TIMEOUT_SECONDS = 10;

  /// Many at once would still fill every carrier's queue, each with its slice.
  private static final Semaphore PERMITS =
      new Semaphore(Math.max(1, Runtime.getRuntime().availableProcessors() / 2), true);

  private CpuBoundWork() {}

  /// Runs work that never blocks, on at most half of the cores. Past the deadline for its turn, or
  /// if interrupted, it runs all the same.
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

  /// Steps aside if a slice has passed since that [System#nanoTime], and returns the slice's start.
  public static long yieldIfDue(long sliceStart) {
    if (System.nanoTime() - sliceStart < SLICE_NANOS) {
      return sliceStart;
    }
    yieldCarrier();
    return System.nanoTime();
  }

  /// Parks rather than yields: a carrier takes nothing from outside until its own queue is empty.
  public static void yieldCarrier() {
    LockSupport.parkNanos(PAUSE_NANOS);
  }
}
