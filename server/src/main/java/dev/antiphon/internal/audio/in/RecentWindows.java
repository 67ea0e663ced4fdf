package dev.antiphon.internal.audio.in;

import static dev.antiphon.providers.internal.vad.VoiceModel.WINDOW_SAMPLES;

import java.util.Arrays;

/// The levels of the last second's windows, in dBFS. A window's *age* is 0 for the newest.
final class RecentWindows {
  static final int COUNT = 32;

  /// The level given to digital silence.
  static final float SILENCE = -100;

  private static final double FULL_SCALE_POWER = 32768.0 * 32768.0;
  private static final double SILENT_POWER = 1e-10;

  /// A cheap microphone's DC offset is within 3% of full scale.
  private static final double MOST_OFFSET = 1_000;

  private final float[] levels = new float[COUNT];
  private int newest;

  RecentWindows() {
    clear();
  }

  /// The window's RMS level, less any DC offset.
  static float levelOf(short[] window) {
    int sum = 0;
    long squares = 0;
    for (int i = 0; i < WINDOW_SAMPLES; i++) {
      int sample = window[i];
      sum += sample;
      squares += (long) sample * sample;
    }
    double offset = Math.min(Math.abs((double) sum / WINDOW_SAMPLES), MOST_OFFSET);
    double power = (double) squares / WINDOW_SAMPLES - offset * offset;
    return (float) (10 * Math.log10(Math.max(SILENT_POWER, power / FULL_SCALE_POWER)));
  }

  void add(float level) {
    newest = (newest + 1) & (COUNT - 1);
    levels[newest] = level;
  }

  float level(int age) {
    return levels[(newest - age) & (COUNT - 1)];
  }

  /// The mean over the three windows up to this one, which a click hardly moves.
  float syllable(int age) {
    return (level(age) + level(age + 1) + level(age + 2)) / 3;
  }

  float quietest() {
    float least = 0;
    for (float level : levels) {
      least = Math.min(least, level);
    }
    return least;
  }

  void clear() {
    Arrays.fill(levels, SILENCE);
  }
}
