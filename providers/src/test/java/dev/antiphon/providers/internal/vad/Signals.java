package dev.antiphon.providers.internal.vad;

import static dev.antiphon.providers.internal.vad.VoiceModel.WINDOW_SAMPLES;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;

/// Audio at 16 kHz to score.
final class Signals {
  private Signals() {}

  /// Silence, noise, a sweep, the extremes of the range, and a buzz from faint to clipped.
  static List<short[]> generated(int windows) {
    var random = new Random(1);
    return List.of(
        of(windows, _ -> 0),
        of(windows, _ -> random.nextGaussian()),
        of(windows, _ -> random.nextGaussian() * 100),
        of(windows, _ -> random.nextGaussian() * 30_000),
        of(windows, _ -> Short.MIN_VALUE),
        of(windows, i -> i % 2 == 0 ? Short.MAX_VALUE : Short.MIN_VALUE),
        of(windows, i -> i % 5_001 == 0 ? Short.MAX_VALUE : 0),
        of(windows, i -> 8_000 * Math.sin(Math.pow(i % 32_000, 2) * Math.PI / 64_000)),
        of(windows, i -> 30 * buzz(i)),
        of(windows, i -> 3_000 * buzz(i) + random.nextGaussian() * 100),
        of(windows, i -> 100_000 * buzz(i)));
  }

  static short[] of(int windows, IntToDoubleFunction sample) {
    short[] audio = new short[windows * WINDOW_SAMPLES];
    for (int i = 0; i < audio.length; i++) {
      audio[i] =
          (short) Math.clamp(Math.round(sample.applyAsDouble(i)), Short.MIN_VALUE, Short.MAX_VALUE);
    }
    return audio;
  }

  static short[] window(short[] audio, int index) {
    return Arrays.copyOfRange(audio, index * WINDOW_SAMPLES, (index + 1) * WINDOW_SAMPLES);
  }

  /// Syllables of a gliding pitch under a moving formant, which the model takes for a voice.
  private static double buzz(int i) {
    double seconds = i / 16_000.0;
    double phase = 2 * Math.PI * (130 * seconds + 4 * Math.sin(5 * seconds));
    double formant = 5 + 2.5 * Math.sin(13 * seconds);
    double voice = 0;
    for (int harmonic = 1; harmonic <= 12; harmonic++) {
      voice += Math.sin(harmonic * phase) / (1 + Math.abs(harmonic - formant));
    }
    return voice * Math.max(0, Math.sin(2 * seconds)) * (1.1 + Math.sin(25 * seconds));
  }
}
