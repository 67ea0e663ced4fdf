package dev.antiphon.providers.internal.acoustic;

import java.util.Random;

/// Audio at 16 kHz to score.
final class Sounds {
  /// The silence that the detector has heard when it reports a pause.
  static final int PAUSE_SAMPLES = 4_096;

  private Sounds() {}

  /// Syllables of a gliding pitch under a moving formant and then a pause, over faint noise.
  static short[] voice(int seed, int samples) {
    var random = new Random(seed);
    double pitch = random.nextDouble(90, 240);
    double glide = random.nextDouble(-25, 25);
    double pace = random.nextDouble(12, 30);
    short[] audio = new short[samples];
    for (int i = 0; i < samples; i++) {
      double seconds = i / 16_000.0;
      double phase = 2 * Math.PI * (pitch + glide * seconds) * seconds;
      double formant = 5 + 3 * Math.sin(pace / 2 * seconds);
      double voice = 0;
      for (int harmonic = 1; harmonic <= 16 && i < samples - PAUSE_SAMPLES; harmonic++) {
        voice += Math.sin(harmonic * phase) / (1 + Math.abs(harmonic - formant));
      }
      audio[i] =
          (short) (2_000 * voice * (1.1 + Math.sin(pace * seconds)) + random.nextGaussian() * 20);
    }
    return audio;
  }
}
