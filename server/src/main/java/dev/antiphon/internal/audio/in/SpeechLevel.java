package dev.antiphon.internal.audio.in;

/// How loud a stretch of speech is: the mean level of its loudest half second, in dBFS. Decibels
/// are averaged, not powers, so that a bang in the middle counts for little.
final class SpeechLevel {
  private static final int SPAN_WINDOWS = 16;

  private int windows;
  private float mean;
  private float loudest;

  SpeechLevel() {
    clear();
  }

  void add(float level) {
    windows++;
    mean += (level - mean) / Math.min(windows, SPAN_WINDOWS);
    loudest = windows <= SPAN_WINDOWS ? mean : Math.max(loudest, mean);
  }

  int windows() {
    return windows;
  }

  float level() {
    return loudest;
  }

  void clear() {
    windows = 0;
    mean = RecentWindows.SILENCE;
    loudest = RecentWindows.SILENCE;
  }
}
