package dev.antiphon.internal.audio.in;

import java.util.Arrays;

/// How loud a stretch of speech is: the level of its loudest syllable, in dBFS. That is some 6 dB
/// over its RMS level, and depends less on the speaker and the words.
///
/// A laugh or a bang may be far louder than the voice, so each measure here counts the loudest
/// syllable only as far as a share of the others bears it out.
final class SpeechLevel {
  /// One second: a louder sound that is shorter may be a laugh or a shout.
  static final int SUSTAINED_WINDOWS = 31;

  /// A voice's loudest syllable is within this of its median.
  private static final float MOST_OVER_MEDIAN = 10;

  /// The median of less than half a second may be a bang's.
  private static final int STEADY_WINDOWS = 16;

  /// How many windows were so many dB below full scale.
  private final int[] counts = new int[1 - (int) RecentWindows.SILENCE];

  private int windows;
  private float loudest = RecentWindows.SILENCE;
  private float level = RecentWindows.SILENCE;

  void add(float syllable) {
    windows++;
    counts[Math.clamp(Math.round(-syllable), 0, counts.length - 1)]++;
    loudest = Math.max(loudest, syllable);
    float now = Math.max(typical(), sustained());
    level = windows <= STEADY_WINDOWS ? now : Math.max(level, now);
  }

  int windows() {
    return windows;
  }

  /// The highest that either measure has been, so it keeps a short word that other speech follows.
  float level() {
    return level;
  }

  /// By its loudest second, or silence if it is shorter.
  float sustained() {
    return borneOutBy(SUSTAINED_WINDOWS);
  }

  /// By its louder half.
  float typical() {
    return borneOutBy(windows / 2 + 1);
  }

  private float borneOutBy(int loudestWindows) {
    for (int below = 0, seen = 0; below < counts.length; below++) {
      seen += counts[below];
      if (seen >= loudestWindows) {
        return Math.min(loudest, MOST_OVER_MEDIAN - below);
      }
    }
    return RecentWindows.SILENCE;
  }

  void clear() {
    Arrays.fill(counts, 0);
    windows = 0;
    loudest = RecentWindows.SILENCE;
    level = RecentWindows.SILENCE;
  }
}
