package dev.antiphon.internal.call.core;

/// Which of the caller's audio a real `Tape` would still hold, and how far it is published.
final class SimulatedTape {
  private static final long NONE = Long.MAX_VALUE;

  private long keptFrom;

  /// Where the tape began when a pre-roll last reached past its start, which loses no turn.
  private long neverHeldBefore;

  private long heldFrom = NONE;
  private long heldUntil;
  private long pastSamples;
  private long published;
  private int fences;

  void keepPast(long samples) {
    pastSamples = samples;
  }

  /// The audio has got this far, and what is not held is forgotten.
  void advanceTo(long position) {
    keptFrom = Math.max(keptFrom, Math.min(heldFrom, position - pastSamples));
  }

  void hold(long from) {
    neverHeldBefore = from < keptFrom ? keptFrom : neverHeldBefore;
    heldFrom = Math.min(heldFrom, from);
    heldUntil = NONE;
  }

  void limitHold(long position) {
    heldUntil = Math.min(heldUntil, position);
  }

  void release(long upTo) {
    if (heldFrom != NONE) {
      heldFrom = upTo >= heldUntil ? NONE : Math.max(heldFrom, upTo);
    }
  }

  boolean holds(long from) {
    return Math.max(from, neverHeldBefore) >= keptFrom;
  }

  /// Nothing past this position is published until every fence is lifted.
  void fence(long position) {
    published(position);
    fences++;
  }

  void liftFence() {
    fences--;
  }

  long published(long position) {
    published = fences == 0 ? Math.max(published, position) : published;
    return published;
  }
}
