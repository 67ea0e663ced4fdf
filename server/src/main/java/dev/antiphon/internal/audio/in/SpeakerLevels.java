package dev.antiphon.internal.audio.in;

import dev.antiphon.internal.call.Samples;

/// Says from its level whether speech is the caller's. Levels are in dBFS, and margins in dB.
///
/// A caller may drop their voice by 12 dB, and a background may come within 20 dB of them. The
/// margins lie between the two.
final class SpeakerLevels {
  /// A syllable within this of the caller's level starts their speech.
  private static final float NEAR = 17;

  /// One within this keeps it going, and quieter speech is not theirs even if it waits.
  private static final float FAR = 19;

  /// Speech that is nearer than this to the caller's is never learnt as background.
  private static final float NEAREST_BACKGROUND = 12;

  /// Most syllables are within this of the loudest, and further above the gaps between them.
  private static final float SPEECH_RANGE = 10;

  /// What a window must exceed the background's peak by, to count at all.
  private static final float AUDIBLE_MARGIN = 1;

  /// The least and most that a syllable must exceed a well-known background by, to start speech.
  private static final float LEAST_MARGIN = 3;

  private static final float MOST_MARGIN = 6;

  /// The most while the background is new, and may not have shown its peak. It falls 1 dB a second.
  private static final float FIRST_MARGIN = 13;

  private static final float MARGIN_FALL_PER_WINDOW = 0.032f;

  /// Before the caller is known, a syllable this loud is theirs, whatever else has been heard.
  private static final float CLOSE_TO_MICROPHONE = -20;

  /// What speech must reach if it was going on as the call began. The longer the line was free of
  /// speech, the less it must reach, and after two seconds any will do.
  private static final float OPENING_LEVEL = -27;

  private static final float OPENING_FALL_PER_SECOND = 15;
  private static final int OPENING_SAMPLES = 350 * Samples.PER_MILLI;
  private static final int OPENING_END_SAMPLES = 2 * Samples.RATE;

  /// A caller who has not been heard for so long may have moved away from the microphone.
  private static final int PATIENCE_SAMPLES = 15 * Samples.RATE;

  final CallerLevel caller = new CallerLevel();
  final BackgroundLevel background = new BackgroundLevel();

  /// The peak of the last background that the caller spoke over for a second. It outlasts the
  /// background's pauses, however long.
  private float room = RecentWindows.SILENCE;

  /// Whether a window has nothing in it that is louder than the background.
  boolean isMasked(float level) {
    return background.isPresent() && !isAboveBackground(level);
  }

  boolean isAboveBackground(float level) {
    return level > background.peak() + AUDIBLE_MARGIN;
  }

  /// Whether this syllable starts the caller's speech. The speech that it is part of began so many
  /// samples into the call.
  boolean starts(float syllable, long began) {
    if (standsOut(syllable) && !isRooms(syllable)) {
      return true;
    }
    if (caller.isKnown()) {
      return syllable >= caller.level() - NEAR
          && (!background.isPresent() || syllable >= background.peak() + LEAST_MARGIN);
    }
    if (background.isPresent()) {
      return syllable >= CLOSE_TO_MICROPHONE;
    }
    float seconds = (float) Math.max(0, began - OPENING_SAMPLES) / Samples.RATE;
    return !isOpening(began) || syllable >= OPENING_LEVEL - OPENING_FALL_PER_SECOND * seconds;
  }

  /// Whether speech that began so many samples into the call may have been going on before it.
  boolean isOpening(long began) {
    return !caller.isKnown() && began < OPENING_END_SAMPLES;
  }

  /// Whether this syllable is too loud to be of the same voice as the background.
  boolean standsOut(float syllable) {
    int windows = background.windows();
    float margin = Math.max(MOST_MARGIN, FIRST_MARGIN - MARGIN_FALL_PER_WINDOW * windows);
    return background.isHeard() && syllable >= background.peak() + margin;
  }

  /// Whether this syllable shows that the caller is still speaking.
  boolean continues(float syllable, SpeechLevel utterance, boolean opening) {
    return syllable >= caller.levelWith(utterance, firstWordLimit(opening)) - FAR;
  }

  /// Whether a syllable may be of the same voice as this speech.
  static boolean isNear(float syllable, SpeechLevel speech) {
    return syllable >= speech.level() - NEAR;
  }

  /// Whether the latest sound is about as loud as this speech, and is no steady noise.
  static boolean soundsLike(RecentWindows recent, SpeechLevel speech) {
    float syllable = recent.syllable(0);
    return syllable >= speech.level() - SPEECH_RANGE
        && syllable >= recent.quietest() + SPEECH_RANGE;
  }

  /// The most that a short first word may show of the caller's level, since it may be a shout. It
  /// counts only where the room must be told from it at once.
  private float firstWordLimit(boolean opening) {
    if (background.isPresent()) {
      return background.peak() + FAR + MOST_MARGIN;
    }
    return opening ? 0 : RecentWindows.SILENCE;
  }

  void learnCaller(SpeechLevel utterance, boolean opening) {
    caller.learn(utterance, firstWordLimit(opening), background.isPresent());
    // What is near the confirmed level may be the caller's own voice, held after a long laugh.
    if (background.isPresent() && background.peak() <= caller.confirmed() - NEAREST_BACKGROUND) {
      background.callerSpoke();
      room = utterance.windows() >= SpeechLevel.SUSTAINED_WINDOWS ? background.peak() : room;
    }
  }

  void learnBackground(float level) {
    background.heard(level, caller.isKnown() ? caller.level() - NEAREST_BACKGROUND : 0);
  }

  /// Whether speech that gave no start may be the caller's all the same.
  boolean mayBeCallers(SpeechLevel speech) {
    boolean known = background.wasSpokenOver() && speech.level() < background.peak() + LEAST_MARGIN;
    return !known && !isRooms(speech.level()) && speech.level() >= caller.confirmed() - FAR;
  }

  /// Whether this speech may be from a caller who has moved away, and gone unheard for so long.
  boolean mayHaveMoved(SpeechLevel speech, long unheardSamples) {
    return unheardSamples >= PATIENCE_SAMPLES && !isRooms(speech.level());
  }

  private boolean isRooms(float level) {
    return level < Math.min(room + MOST_MARGIN, caller.confirmed() - NEAR);
  }
}
