package dev.antiphon.internal.audio.in;

import java.util.Arrays;

/// How loud a stretch of speech is: the level of its loudest syllable, in dBFS. That is some 6 dB
/// over its RMS level, and depends less on the speaker and the words.
///
/// A laugh or a bang may be far louder than the voice, so the loudest syllable counts only as far
/// as the others bear it out.
final class SpeechLevel {
  /// One second: a louder sound that is shorter may be a laugh or a shout.
  static final int SUSTAINED_WINDOWS = 31;

  /// A voice's loudest syllable is within this of its median.
  private static final float MOST_OVER_MEDIAN = 10;

  /// 192 ms: anything shorter may be a cough or a bang.
  static final int LEAST_WINDOWS = 6;

  /// How many windows were so many dB below full scale.
  private final int[] counts = new int[1 - (int) RecentWindows.SILENCE];

  private int windows;
  private float loudest = RecentWindows.SILENCE;
  private float level = RecentWindows.SILENCE;

  void add(float syllable) {
    windows++;
    counts[Math.clamp(Math.round(-syllable), 0, counts.length - 1)]++;
    loudest = Math.max(loudest, syllable);
    float now = borneOutBy(Math.min(windows / 2 + 1, SUSTAINED_WINDOWS));
    level = windows <= LEAST_WINDOWS ? now : Math.max(level, now);
  }

  int windows() {
    return windows;
  }

  /// By its louder half or its loudest second. It does not fall, so it keeps a short word that
  /// other speech follows.
  float level() {
    return level;
  }

  /// By so many of its loudest windows, or silence if it has fewer.
  float borneOutBy(int loudestWindows) {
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
