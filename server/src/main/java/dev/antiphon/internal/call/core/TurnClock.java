package dev.antiphon.internal.call.core;

/// The time that a turn manager is told. It stands still while the server is late to hear the
/// caller, or a pause could end a turn that they have gone on with.
final class TurnClock {
  private static final long MAX_BEHIND_MILLIS = 3_000;
  private static final long RECHECK_MILLIS = 20;

  private final Step step;
  private long millis;

  TurnClock(Step step) {
    this.step = step;
  }

  long millis() {
    long behind = Math.min(step.now().input().lagMillis(), MAX_BEHIND_MILLIS);
    millis = Math.max(millis, step.millis() - behind);
    return millis;
  }

  /// For the detector's news. A pause that was dated earlier would seem longer than it is.
  void catchUp() {
    millis = step.millis();
  }

  /// Asks for a step when the deadline may have passed. Nothing else tells of the end of a lag.
  void wakeAt(long deadlineMillis) {
    boolean held = millis() < deadlineMillis && deadlineMillis <= step.millis();
    step.wakeAt(held ? step.millis() + RECHECK_MILLIS : deadlineMillis);
  }
}
