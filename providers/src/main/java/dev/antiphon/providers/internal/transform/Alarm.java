package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.internal.ring.Signal;
import java.util.concurrent.atomic.AtomicLong;

/// Wakes a loop for its timers.
///
/// A timed wait costs far more than a plain one, and a loop's deadlines mostly move later with each
/// packet. So the loop waits untimed, and this thread is disturbed only when a deadline moves
/// earlier. It may ring early, and is then set again.
final class Alarm {
  private final AtomicLong due = new AtomicLong(Timer.NEVER);
  private final Signal changed = new Signal();
  private final Signal loop;
  private final long origin;

  Alarm(Signal loop, long origin) {
    this.loop = loop;
    this.origin = origin;
  }

  /// For the loop's thread.
  void ringBy(long time) {
    if (time < due.get()) {
      due.set(time);
      changed.wake();
    }
  }

  void run() throws InterruptedException {
    while (true) {
      long time = due.get();
      if (time == Timer.NEVER) {
        changed.await();
      } else if (!changed.awaitUntil(origin + time)) {
        due.compareAndSet(time, Timer.NEVER);
        loop.wake();
      }
    }
  }
}
