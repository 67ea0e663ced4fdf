package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnManager;

/// The time of the current step, and the earliest deadline that a rule is waiting for.
///
/// No timer is ever set or cancelled. Every step asks again whether each wait is over, and asking
/// about one that is not makes it a candidate for the next deadline.
final class Timers {
  /// The time of something that has not happened. No wait from it ever ends.
  static final long NEVER = TurnManager.NO_DEADLINE;

  private long now;
  private long next = NEVER;

  void begin(long nowMillis) {
    now = Math.max(now, nowMillis);
    next = NEVER;
  }

  long now() {
    return now;
  }

  long next() {
    return next;
  }

  boolean elapsed(long since, long millis) {
    if (since == NEVER) {
      return false;
    }
    if (now >= since + millis) {
      return true;
    }
    next = Math.min(next, since + millis);
    return false;
  }
}
