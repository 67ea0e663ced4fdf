package dev.antiphon.internal.audio.in;

/// How loud the caller speaks, in dBFS, from the utterances that were taken for theirs.
///
/// It rises after a second of a louder voice, which shows that an earlier one may have been the
/// room's. It falls slowly, so that a little of the room, taken by mistake, does not let in the
/// rest.
final class CallerLevel {
  /// Only a shout is louder, and ordinary speech must not seem far below it.
  private static final float LOUDEST = -8;

  /// 192 ms: anything shorter may be a cough or a bang.
  private static final int LEAST_WINDOWS = 6;

  /// Two seconds, so that the louder half is longer than a laugh.
  private static final int CONVINCING_WINDOWS = 2 * SpeechLevel.SUSTAINED_WINDOWS;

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
  float levelWith(SpeechLevel utterance, boolean amidSpeech) {
    return Math.max(level, shownBy(utterance, amidSpeech));
  }

  /// The level without a rise that a long laugh may have caused.
  float confirmed() {
    return confirmed;
  }

  /// A first utterance needs no length to convince if it was heard `overBackground`.
  void learn(SpeechLevel utterance, boolean opening, boolean overBackground) {
    int windows = utterance.windows();
    if (windows < LEAST_WINDOWS) {
      return;
    }
    if (windows >= CONVINCING_WINDOWS || (overBackground && !isKnown())) {
      confirmed = Math.max(confirmed, utterance.typical());
    }
    float fall = Math.max(0, level - utterance.level()) * windows / (windows + FALL_WINDOWS);
    level = Math.max(level - fall, shownBy(utterance, opening || overBackground));
    confirmed = Math.min(confirmed, level);
  }

  /// A short first word counts only `amidSpeech`, where the room must be told from it at once.
  private float shownBy(SpeechLevel utterance, boolean amidSpeech) {
    boolean first = amidSpeech && !isKnown() && utterance.windows() >= LEAST_WINDOWS;
    return Math.min(first ? utterance.level() : utterance.sustained(), LOUDEST);
  }

  /// The estimate was wrong, and this was the caller.
  void restartFrom(SpeechLevel utterance) {
    if (utterance.windows() >= LEAST_WINDOWS) {
      level = Math.min(utterance.level(), LOUDEST);
      confirmed = level;
    }
  }
}
