package dev.antiphon.internal.limits;

import java.util.concurrent.locks.LockSupport;

/// Nothing preempts a virtual thread, so a few readers with large input would keep every carrier,
/// and other calls' audio would wait. Such work steps aside every few milliseconds.
public final class LongWork {
  private static final long PAUSE_NANOS = 200_000;

  private LongWork() {}

  /// Parks rather than yields: a carrier takes nothing from outside until its own queue is empty.
  public static void stepAside() {
    LockSupport.parkNanos(PAUSE_NANOS);
  }
}
