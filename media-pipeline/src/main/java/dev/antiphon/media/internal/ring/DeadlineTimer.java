package dev.antiphon.media.internal.ring;

import dev.antiphon.media.internal.thread.SharedThreads;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/// Ends the timed waits of virtual threads, few of which reach their deadline.
///
/// The JDK's own timer thread wakes once to set each time-out and once more to cancel it, which
/// takes a tenth of a loaded core. This one wakes only for the earliest deadline.
final class DeadlineTimer {
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(
          1,
          SharedThreads.platform("antiphon-deadlines")
              .inheritInheritableThreadLocals(false)
              .factory());

  static {
    TIMER.setRemoveOnCancelPolicy(true);
  }

  private DeadlineTimer() {}

  /// The action must not block. Scheduling may wait for a lock and so use up the caller's unpark:
  /// check the condition again before parking.
  static Future<?> schedule(Runnable action, long nanos) {
    return TIMER.schedule(action, nanos, TimeUnit.NANOSECONDS);
  }
}
