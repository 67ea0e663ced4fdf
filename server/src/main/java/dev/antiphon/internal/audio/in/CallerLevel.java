package dev.antiphon.internal.audio.in;

/// How loud the caller speaks, in dBFS, from the utterances that were taken for theirs.
///
/// It rises at once, since a louder voice shows that an earlier one may have been the room's. It
/// falls slowly, so that a little of the room, taken by mistake, does not let in the rest.
final class CallerLevel {
  /// Only a shout is louder, and ordinary speech must not seem far below it.
  private static final float LOUDEST = -8;

  /// 192 ms: anything shorter may be a cough or a bang.
  private static final int LEAST_WINDOWS = 6;

  /// A shorter utterance may be a shout: 768 ms for the first, and two seconds for a later one.
  private static final int FIRST_CONVINCING_WINDOWS = 24;

  private static final int CONVINCING_WINDOWS = 62;

  /// A quieter utterance of this length, four seconds, takes the level half way down to its own.
  private static final int FALL_WINDOWS = 125;

  private float level = RecentWindows.SILENCE;
  private float confirmed = RecentWindows.SILENCE;

  boolean isKnown() {
    return level > RecentWindows.SILENCE;
  }

  float level() {
    return level;
  }

  /// The level, counting an utterance that is still going on.
  float levelWith(SpeechLevel utterance) {
    return utterance.windows() < LEAST_WINDOWS
        ? level
        : Math.max(level, Math.min(utterance.level(), LOUDEST));
  }

  /// The level without a rise that only one short utterance has shown.
  float confirmed() {
    return confirmed;
  }

  /// A first utterance needs no length to convince if it was heard `overBackground`.
  void learn(SpeechLevel utterance, boolean overBackground) {
    int windows = utterance.windows();
    if (windows < LEAST_WINDOWS) {
      return;
    }
    float heard = Math.min(utterance.level(), LOUDEST);
    boolean convincing =
        isKnown()
            ? windows >= CONVINCING_WINDOWS
            : overBackground || windows >= FIRST_CONVINCING_WINDOWS;
    float before = convincing ? Math.max(heard, level) : level;
    level = heard > level ? heard : level + (heard - level) * windows / (windows + FALL_WINDOWS);
    confirmed = Math.min(before, level);
  }

  /// The estimate was wrong, and this was the caller.
  void restartFrom(SpeechLevel utterance) {
    if (utterance.windows() >= LEAST_WINDOWS) {
      level = Math.min(utterance.level(), LOUDEST);
      confirmed = level;
    }
  }
}
