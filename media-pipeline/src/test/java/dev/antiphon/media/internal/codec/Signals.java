package dev.antiphon.media.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/// Test tones, and measurements of them.
final class Signals {
  /// The amplitude of every tone, here and in the fixtures.
  static final double LEVEL = 16_384;

  private Signals() {}

  static short[] tone(double hertz, int rate, int count) {
    var samples = new short[count];
    for (int i = 0; i < count; i++) {
      samples[i] = (short) Math.round(LEVEL * Math.sin(2 * Math.PI * hertz * i / rate));
    }
    return samples;
  }

  static short[] noise(long seed, int count) {
    var bytes = new byte[2 * count];
    new Random(seed).nextBytes(bytes);
    return Pcm.toSamples(bytes);
  }

  /// Without the first and last fifth, where filters and codecs settle.
  static short[] middle(short[] samples) {
    return Arrays.copyOfRange(samples, samples.length / 5, samples.length * 4 / 5);
  }

  /// The amplitude of one frequency, whatever its phase, as a share of [#LEVEL].
  static double level(short[] samples, double hertz, int rate) {
    double real = 0;
    double imaginary = 0;
    for (int i = 0; i < samples.length; i++) {
      double window = 1 - Math.cos(2 * Math.PI * i / samples.length);
      real += window * samples[i] * Math.cos(2 * Math.PI * hertz * i / rate);
      imaginary += window * samples[i] * Math.sin(2 * Math.PI * hertz * i / rate);
    }
    return 2 * Math.hypot(real, imaginary) / samples.length / LEVEL;
  }

  /// How far the difference lies below the expected signal, in dB.
  static double snr(short[] expected, short[] actual) {
    assertThat(actual.length).isEqualTo(expected.length).isPositive();
    double signal = 0;
    double error = 0;
    for (int i = 0; i < expected.length; i++) {
      signal += Math.pow(expected[i], 2);
      error += Math.pow(expected[i] - actual[i], 2);
    }
    return 10 * Math.log10(signal / error);
  }

  static int peak(short[] samples) {
    return IntStream.range(0, samples.length).map(i -> Math.abs(samples[i])).max().orElseThrow();
  }

  static short[] join(short[]... parts) {
    return Pcm.toSamples(
        Streams.join(
            Arrays.stream(parts).map(p -> Pcm.toBytes(p, 0, p.length)).toArray(byte[][]::new)));
  }
}
