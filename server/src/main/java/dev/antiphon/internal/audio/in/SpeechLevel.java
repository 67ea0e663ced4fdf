package dev.antiphon.internal.audio.in;

/// How loud a stretch of speech is: the level of its loudest syllable, in dBFS. That is some 6 dB
/// over its RMS level, and depends less on the speaker and the words.
final class SpeechLevel {
  /// A syllable that is further above the loudest half second had a bang in it.
  private static final float MOST_OVER_MEAN = 10;

  private static final int MEAN_WINDOWS = 16;

  private int windows;
  private float mean;
  private float loudestMean;
  private float loudest;

  SpeechLevel() {
    clear();
  }

  void add(float syllable) {
    windows++;
    mean += (syllable - mean) / Math.min(windows, MEAN_WINDOWS);
    loudestMean = windows <= MEAN_WINDOWS ? mean : Math.max(loudestMean, mean);
    loudest = Math.max(loudest, syllable);
  }

  int windows() {
    return windows;
  }

  float level() {
    return Math.min(loudest, loudestMean + MOST_OVER_MEAN);
  }

  void clear() {
    windows = 0;
    mean = RecentWindows.SILENCE;
    loudestMean = RecentWindows.SILENCE;
    loudest = RecentWindows.SILENCE;
  }
}
