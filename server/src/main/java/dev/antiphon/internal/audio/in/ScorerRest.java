package dev.antiphon.internal.audio.in;

/// How long one of the [PauseScorer]'s workers rests after a batch. Waiting only while the server
/// is behind would keep a full one on that edge, and lengthen every caller's wait for a few votes.
/// So each batch that leaves the server behind doubles the rest, and each other one shortens it. A
/// long one shrinks slowly, since it is itself the reason that the next batch finds room.
final class ScorerRest {
  private static final long SHORT_MILLIS = 16;
  private static final long MOST_MILLIS = 1_000;

  private long millis;

  void afterBatch(boolean behind) {
    if (behind) {
      millis = Math.clamp(2 * millis, 1, MOST_MILLIS);
    } else {
      millis = millis <= SHORT_MILLIS ? millis / 2 : millis * 7 / 8;
    }
  }

  long millis() {
    return millis;
  }
}
