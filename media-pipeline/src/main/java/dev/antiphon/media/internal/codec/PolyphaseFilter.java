package dev.antiphon.media.internal.codec;

import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// The immutable coefficients for one pair of rates: a Kaiser-windowed sinc, with one row of taps
/// for each position that an output sample can take between two input samples.
///
/// It is flat to 85 % of the lower rate's Nyquist frequency, and fully closed from 100 %.
final class PolyphaseFilter {
  private static final double STOPBAND_DB = 80;
  private static final double PASSBAND = 0.85;
  private static final int MAX_COEFFICIENTS = 1 << 16;
  private static final int MAX_CACHED = 32;

  private record Ratio(int up, int down) {}

  /// In order of last use. Clients choose their rates, so it must not grow with them.
  private static final LinkedHashMap<Ratio, PolyphaseFilter> CACHE =
      new LinkedHashMap<>(2 * MAX_CACHED, 0.75f, true);

  /// `up` samples come out for every `down` that go in, in lowest terms.
  final int up;

  final int down;

  /// The length of a row, a multiple of four.
  final int taps;

  /// `up`, or fewer for an awkward ratio, whose outputs are interpolated between two rows.
  final int phases;

  /// Rows 0 to `phases` inclusive, one after another.
  final float[] rows;

  private @Nullable MemorySegment bands;

  static PolyphaseFilter between(int inRate, int outRate) {
    int common = BigInteger.valueOf(inRate).gcd(BigInteger.valueOf(outRate)).intValue();
    var ratio = new Ratio(outRate / common, inRate / common);
    synchronized (CACHE) {
      PolyphaseFilter cached = CACHE.get(ratio);
      if (cached != null) {
        return cached;
      }
    }
    var filter = new PolyphaseFilter(ratio.up(), ratio.down()); // Slow, so outside the lock.
    synchronized (CACHE) {
      CACHE.put(ratio, filter);
      if (CACHE.size() > MAX_CACHED) {
        CACHE.pollFirstEntry();
      }
    }
    return filter;
  }

  private PolyphaseFilter(int up, int down) {
    this.up = up;
    this.down = down;
    double nyquist = Math.PI * Math.min(1, (double) up / down); // Radians an input sample.
    double cutoff = nyquist * (1 + PASSBAND) / 2;
    double beta = 0.1102 * (STOPBAND_DB - 8.7);
    taps = 4 * (int) Math.ceil((STOPBAND_DB - 7.95) / (2.285 * nyquist * (1 - PASSBAND)) / 4);
    phases = Math.min(up, MAX_COEFFICIENTS / taps - 1);
    rows = new float[(phases + 1) * taps];
    int half = taps / 2;
    double windowPeak = bessel(beta);
    for (int phase = 0; phase <= phases; phase++) {
      for (int tap = 0; tap < taps; tap++) {
        double distance = tap - (half - 1) - (double) phase / phases;
        double sinc = distance == 0 ? cutoff : StrictMath.sin(cutoff * distance) / distance;
        double edge = distance / half;
        double window = bessel(beta * Math.sqrt(1 - edge * edge)) / windowPeak;
        rows[phase * taps + tap] = (float) (sinc * window / Math.PI);
      }
    }
  }

  /// The same coefficients as [BandedKernel] reads them, laid out once for all streams.
  synchronized MemorySegment bands(Function<PolyphaseFilter, MemorySegment> layOut) {
    if (bands == null) {
      bands = layOut.apply(this);
    }
    return bands;
  }

  /// The modified Bessel function of order zero, by its power series.
  private static double bessel(double x) {
    double sum = 1;
    double term = 1;
    for (int k = 1; term > 1e-12 * sum; k++) {
      term *= x * x / (4.0 * k * k);
      sum += term;
    }
    return sum;
  }
}
