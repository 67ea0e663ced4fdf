package dev.antiphon.providers.internal.transform;

import java.time.Duration;

/// One deadline, whose action runs on the [EventLoop]. Setting it replaces the earlier time, and
/// costs next to nothing.
public final class Timer {
  static final long NEVER = Long.MAX_VALUE;

  private final EventLoop loop;
  private final Runnable action;
  private long due = NEVER;

  Timer(EventLoop loop, Runnable action) {
    this.loop = loop;
    this.action = action;
  }

  public void after(Duration delay) {
    due = loop.now() + delay.toNanos();
  }

  /// Sets it to a time on the clock of [EventLoop#now].
  public void at(long time) {
    due = time;
  }

  public void cancel() {
    due = NEVER;
  }

  /// Cancels it for good, so that the loop forgets it.
  public void close() {
    loop.remove(this);
  }

  long due() {
    return due;
  }

  void runIfDue(long now) {
    if (due <= now) {
      due = NEVER;
      action.run();
    }
  }
}
