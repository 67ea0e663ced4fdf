package dev.antiphon.media.internal.codec;

import static dev.antiphon.media.internal.codec.Signals.LEVEL;
import static dev.antiphon.media.internal.codec.Signals.middle;
import static dev.antiphon.media.internal.codec.Signals.noise;
import static dev.antiphon.media.internal.codec.Signals.peak;
import static dev.antiphon.media.internal.codec.Signals.snr;
import static dev.antiphon.media.internal.codec.Signals.tone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ResamplerTest {
  private static final int[] RATES = {
    8_000, 11_025, 16_000, 22_050, 24_000, 44_100, 48_000, 47_999, 192_000
  };

  static Stream<Object[]> ratePairs() {
    return Arrays.stream(RATES)
        .boxed()
        .flatMap(
            in ->
                Arrays.stream(RATES).filter(out -> out != in).mapToObj(o -> new Object[] {in, o}));
  }

  private static short[] resample(Resampler resampler, short[] in, int chunk)
      throws InterruptedException {
    var out = new Collected();
    for (int at = 0; at < in.length; at += chunk) {
      resampler.process(in, at, Math.min(chunk, in.length - at), out);
    }
    resampler.flush(out);
    return out.samples();
  }

  @ParameterizedTest
  @CsvSource({
    "24000, 16000",
    "16000, 24000",
    "8000, 16000",
    "48000, 8000",
    "8000, 48000",
    "9600, 8000",
    "192000, 8000"
  })
  void theVectorApiDiffersOnlyByRoundingHoweverTheInputIsCut(int in, int out) throws Exception {
    BandedKernel.compile(); // Interpreted, it would take minutes.
    short[] noise = Signals.noise(7, in / 5);
    short[] plain = resample(new Resampler(in, out, false), noise, in);
    short[] vectors = resample(new Resampler(in, out, true), noise, in);
    assertThat(vectors).hasSameSizeAs(plain);
    for (int i = 0; i < plain.length; i++) {
      assertThat(vectors[i] - plain[i]).isBetween(-1, 1);
    }
    assertThat(resample(new Resampler(in, out, true), noise, 37)).isEqualTo(vectors);
  }

  /// Any image, ripple or delay would show as a difference from the ideal tone.
  @ParameterizedTest
  @MethodSource("ratePairs")
  void aToneComesOutInTimeAndWithoutImages(int in, int out) throws Exception {
    var resampler = new Resampler(in, out);
    for (double share : new double[] {0.05, 0.47, 0.84}) {
      double hertz = share * Math.min(in, out) / 2;
      short[] actual = resample(resampler, tone(hertz, in, in / 20), in);
      assertThat(snr(middle(tone(hertz, out, actual.length)), middle(actual))).isGreaterThan(70);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "24000, 16000",
    "48000, 16000",
    "24000, 8000",
    "44100, 16000",
    "11025, 8000",
    "47999, 24000",
    "191999, 8000"
  })
  void whatTheLowerRateCannotHoldIsSeventyDecibelsDown(int in, int out) throws Exception {
    var resampler = new Resampler(in, out);
    for (double hertz = out / 2.0; hertz < in / 2.0; hertz += 3 + (hertz - out / 2.0) / 4) {
      short[] alias = middle(resample(resampler, tone(hertz, in, in / 20), in));
      assertThat((double) peak(alias)).as("%f Hz", hertz).isLessThan(LEVEL * Math.pow(10, -3.5));
    }
  }

  @ParameterizedTest
  @MethodSource("ratePairs")
  void cutsMakeNoDifferenceAndNothingIsLost(int in, int out) throws Exception {
    var resampler = new Resampler(in, out);
    short[] input = noise(in, in / 23);
    short[] whole = resample(resampler, input, input.length);
    assertThat(whole).hasSize((int) Math.ceilDiv((long) input.length * out, in));
    for (int chunk : new int[] {1, 159, 320}) {
      assertThat(resample(resampler, input, chunk)).isEqualTo(whole);
    }
  }

  @Test
  void equalRatesChangeNothing() throws Exception {
    short[] input = noise(1, 1000);
    assertThat(resample(new Resampler(16_000, 16_000), input, 7)).isEqualTo(input);
  }

  @Test
  void overshootClipsInsteadOfWrapping() throws Exception {
    var loud = new short[480];
    Arrays.fill(loud, Short.MAX_VALUE);
    for (short sample : resample(new Resampler(24_000, 16_000), loud, 480)) {
      assertThat(sample).isGreaterThan((short) 16_000);
    }
  }

  @Test
  void resetDropsTheTail() throws Exception {
    var resampler = new Resampler(24_000, 16_000);
    resampler.process(noise(2, 500), 0, 500, new Collected());
    resampler.reset();
    assertThat(resample(resampler, new short[300], 300)).isEqualTo(new short[200]);
  }

  @Test
  void filtersAreSharedAndBoundedInSizeAndNumber() {
    PolyphaseFilter first = PolyphaseFilter.between(24_000, 16_000);
    assertThat(PolyphaseFilter.between(48_000, 32_000)).isSameAs(first);
    assertThat(PolyphaseFilter.between(191_999, 8_000).rows.length).isLessThanOrEqualTo(1 << 16);
    for (int i = 1; i <= 40; i++) {
      assertThat(PolyphaseFilter.between(8_000, 8_000 * i)).isNotSameAs(first);
    }
    assertThat(PolyphaseFilter.between(24_000, 16_000)).isNotSameAs(first);
  }

  @Test
  void refusesRatesOutOfRange() {
    assertThatThrownBy(() -> new Resampler(7_999, 16_000)).hasMessageContaining("7999");
    assertThatThrownBy(() -> new Resampler(16_000, 192_001)).hasMessageContaining("192001");
  }
}
