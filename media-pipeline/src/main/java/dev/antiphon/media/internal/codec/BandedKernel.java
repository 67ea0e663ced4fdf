package dev.antiphon.media.internal.codec;

import static dev.antiphon.media.internal.vector.Lanes.BYTES;
import static dev.antiphon.media.internal.vector.Lanes.LANES;
import static dev.antiphon.media.internal.vector.Lanes.ORDER;
import static dev.antiphon.media.internal.vector.Lanes.SPECIES;

import dev.antiphon.media.internal.ring.ScratchPool;
import dev.antiphon.media.internal.vector.JitWarmUp;
import dev.antiphon.media.internal.vector.Lanes;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/// The resampler on the Vector API. It needs the module `jdk.incubator.vector`, and FMA.
///
/// A *block* is one vector of neighbouring outputs. Its *band* holds, for each input that the block
/// reads, what that input weighs in each of those outputs. Inputs are then used in the order they
/// came, and outputs need no shuffling. Every output sums its taps in order, with zeros around
/// them, so its place in a block does not change it.
final class BandedKernel implements ResamplerKernel {

  private static final VectorSpecies<Short> SHORTS =
      VectorSpecies.of(short.class, VectorShape.forBitSize(SPECIES.vectorBitSize() / 2));

  /// Blocks summed at once: enough to keep two FMA units busy, and 20 ms is a whole number of them.
  private static final int BLOCKS = 10;

  /// Floats this large have no fraction, so adding it rounds to a whole number.
  private static final float ROUNDER = 0x1.8p23f;

  private static final int ROUNDER_BITS = Float.floatToRawIntBits(ROUNDER);

  private static final ScratchPool<Buffers> BUFFERS = new ScratchPool<>(Buffers::new);

  /// Stale samples past the input do no harm: they are finite, and are multiplied by zero or go
  /// into outputs that are not used.
  private static final class Buffers {
    float[] samples = {};
    float[] sums = {};
    short[] rounded = {};

    void fit(int inputs, int outputs) {
      samples = samples.length < inputs ? new float[inputs] : samples;
      sums = sums.length < outputs ? new float[outputs] : sums;
      rounded = rounded.length < outputs ? new short[outputs] : rounded;
    }
  }

  private final int up;
  private final int down;
  private final int span;
  private final MemorySegment bands;

  /// The outputs from one block to the next that begins at the same phase.
  private final int period;

  BandedKernel(PolyphaseFilter filter) {
    up = filter.up;
    down = filter.down;
    span = span(filter);
    bands = filter.bands(BandedKernel::layOut);
    period = LANES * up / BigInteger.valueOf(LANES).gcd(BigInteger.valueOf(up)).intValue();
  }

  /// How many inputs a block reads.
  private static int span(PolyphaseFilter filter) {
    return filter.taps + (filter.up - 1 + (LANES - 1) * filter.down) / filter.up;
  }

  /// One band for each phase.
  private static MemorySegment layOut(PolyphaseFilter filter) {
    int span = span(filter);
    float[] bands = new float[filter.up * span * LANES];
    for (int phase = 0; phase < filter.up; phase++) {
      for (int lane = 0; lane < LANES; lane++) {
        int position = phase + lane * filter.down;
        for (int tap = 0; tap < filter.taps; tap++) {
          int input = phase * span + position / filter.up + tap;
          bands[input * LANES + lane] = filter.rows[position % filter.up * filter.taps + tap];
        }
      }
    }
    return Lanes.aligned(bands);
  }

  /// Returns whether C2 has compiled the kernel.
  static boolean compile() {
    var kernel = new BandedKernel(PolyphaseFilter.between(24_000, 16_000));
    var buffers = new Buffers();
    buffers.fit(1024, 1024);
    return JitWarmUp.await(
        () -> {
          for (int i = 0; i < 20; i++) {
            kernel.sumBlocks(buffers, 0, 0, 0);
            round(buffers, 320);
          }
        });
  }

  @Override
  public void run(short[] in, int length, int phase, short[] out, int count) {
    Buffers buffers = BUFFERS.take();
    int outputs = Math.ceilDiv(count, BLOCKS * period) * BLOCKS * period;
    buffers.fit(Math.max(length, outputs * down / up + span + 1), outputs);
    widen(in, buffers.samples, length);
    for (int group = 0; group < count; group += BLOCKS * period) {
      for (int first = group; first < Math.min(count, group + period); first += LANES) {
        int position = phase + first * down;
        sumBlocks(buffers, BYTES * span * (position % up), position / up, first);
      }
    }
    round(buffers, count);
    System.arraycopy(buffers.rounded, 0, out, 0, count);
    BUFFERS.giveBack(buffers);
  }

  private static void widen(short[] in, float[] samples, int length) {
    for (int i = 0; i < length; i++) {
      samples[i] = in[i];
    }
  }

  /// C2 does not always vectorise this by itself.
  private static void round(Buffers buffers, int count) {
    for (int i = 0; i < count; i += LANES) {
      FloatVector.fromArray(SPECIES, buffers.sums, i)
          .add(ROUNDER)
          .reinterpretAsInts()
          .sub(ROUNDER_BITS)
          .max(Short.MIN_VALUE)
          .min(Short.MAX_VALUE)
          .convertShape(VectorOperators.I2S, SHORTS, 0)
          .reinterpretAsShorts()
          .intoArray(buffers.rounded, i);
    }
  }

  /// Too long for C2 to inline, which could turn its vectors into objects.
  private void sumBlocks(Buffers buffers, long band, int input, int output) {
    float[] x = buffers.samples;
    float[] sums = buffers.sums;
    int step = period * down / up;
    FloatVector zero = FloatVector.zero(SPECIES);
    FloatVector s0 = zero;
    FloatVector s1 = zero;
    FloatVector s2 = zero;
    FloatVector s3 = zero;
    FloatVector s4 = zero;
    FloatVector s5 = zero;
    FloatVector s6 = zero;
    FloatVector s7 = zero;
    FloatVector s8 = zero;
    FloatVector s9 = zero;
    for (int i = 0; i < span; i++) {
      var weights = FloatVector.fromMemorySegment(SPECIES, bands, band + i * BYTES, ORDER);
      int at = input + i;
      s0 = weights.fma(FloatVector.broadcast(SPECIES, x[at]), s0);
      s1 = weights.fma(FloatVector.broadcast(SPECIES, x[at + step]), s1);
      s2 = weights.fma(FloatVector.broadcast(SPECIES, x[at + 2 * step]), s2);
      s3 = weights.fma(FloatVector.broadcast(SPECIES, x[at + 3 * step]), s3);
      s4 = weights.fma(FloatVector.broadcast(SPECIES, x[at + 4 * step]), s4);
      s5 = weights.fma(FloatVector.broadcast(SPECIES, x[at + 5 * step]), s5);
      s6 = weights.fma(FloatVector.broadcast(SPECIES, x[at + 6 * step]), s6);
      s7 = weights.fma(FloatVector.broadcast(SPECIES, x[at + 7 * step]), s7);
      s8 = weights.fma(FloatVector.broadcast(SPECIES, x[at + 8 * step]), s8);
      s9 = weights.fma(FloatVector.broadcast(SPECIES, x[at + 9 * step]), s9);
    }
    s0.intoArray(sums, output);
    s1.intoArray(sums, output + period);
    s2.intoArray(sums, output + 2 * period);
    s3.intoArray(sums, output + 3 * period);
    s4.intoArray(sums, output + 4 * period);
    s5.intoArray(sums, output + 5 * period);
    s6.intoArray(sums, output + 6 * period);
    s7.intoArray(sums, output + 7 * period);
    s8.intoArray(sums, output + 8 * period);
    s9.intoArray(sums, output + 9 * period);
  }
}
