package dev.antiphon.internal.audio.in;

import static dev.antiphon.internal.audio.in.SpeechLevel.LEAST_WINDOWS;
import static dev.antiphon.internal.audio.in.SpeechLevel.SUSTAINED_WINDOWS;

/// How loud the caller speaks, in dBFS, from the utterances that were taken for theirs.
///
/// It rises after a second of a louder voice, which shows that an earlier one may have been the
/// room's. It falls slowly, so that a little of the room, taken by mistake, does not let in the
/// rest.
final class CallerLevel {
  /// Only a shout is louder, and ordinary speech must not seem far below it.
  private static final float LOUDEST = -8;

  /// Two seconds, which is longer than even a long laugh.
  private static final int CONVINCING_WINDOWS = 2 * SUSTAINED_WINDOWS;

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

  /// The level, counting an utterance that is still going on. Until the caller is known, less than
  /// a second of it counts too, up to `firstWordLimit`.
  float levelWith(SpeechLevel utterance, float firstWordLimit) {
    float shown = utterance.borneOutBy(SUSTAINED_WINDOWS);
    if (!isKnown() && utterance.windows() >= LEAST_WINDOWS) {
      shown = Math.max(shown, Math.min(utterance.level(), firstWordLimit));
    }
    return Math.max(level, Math.min(shown, LOUDEST));
  }

  /// The level without a rise that a long laugh may have caused.
  float confirmed() {
    return confirmed;
  }

  /// A first utterance needs no length to convince if it was heard `overBackground`.
  void learn(SpeechLevel utterance, float firstWordLimit, boolean overBackground) {
    int windows = utterance.windows();
    if (windows < LEAST_WINDOWS) {
      return;
    }
    float convincing =
        overBackground && !isKnown() ? utterance.level() : utterance.borneOutBy(CONVINCING_WINDOWS);
    float fall = Math.max(0, level - utterance.level()) * windows / (windows + FALL_WINDOWS);
    level = levelWith(utterance, firstWordLimit) - fall;
    confirmed = Math.min(Math.max(confirmed, convincing), level);
  }

  /// The estimate was wrong, and this was the caller.
  void restartFrom(SpeechLevel utterance) {
    if (utterance.windows() >= LEAST_WINDOWS) {
      level = Math.min(utterance.level(), LOUDEST);
      confirmed = level;
    }
  }
}
