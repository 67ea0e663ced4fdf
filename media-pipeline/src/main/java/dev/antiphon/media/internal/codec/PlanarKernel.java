package dev.antiphon.media.internal.codec;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;

/// The resampler without the Vector API, in loops that C2 vectorises.
///
/// C2 will not vectorise a float dot product, since that would reorder the sum. But outputs that
/// share a row of the filter read inputs `down` apart. De-interleaving the input into `down` planes
/// makes those inputs neighbours, and then one tap is applied to many outputs at once.
final class PlanarKernel implements ResamplerKernel {
  private static final MethodHandle FOUR_TAPS = findFourTaps();

  /// Keeps [#applyFourTaps] from being inlined, which C2 cannot do through a handle in an instance
  /// field. Inlined, the loop gets narrow vectors or none, depending on what was compiled first,
  /// and takes two to four times as long.
  private final MethodHandle fourTaps = FOUR_TAPS;

  private final PolyphaseFilter filter;
  private final int planeLength;

  /// Not floats: C2 gives up on a loop whose source might be the same array as its target.
  private final int[] planes;

  /// The index in `planes` of each of the first input samples.
  private final int[] places;

  private final float[] sums;
  private final int[] rounded;

  PlanarKernel(PolyphaseFilter filter, int maxInput, int maxOutput) {
    this.filter = filter;
    planeLength = Math.ceilDiv(maxInput, filter.down);
    planes = new int[planeLength * filter.down];
    places = new int[filter.taps + filter.down];
    Arrays.setAll(places, i -> i % filter.down * planeLength + i / filter.down);
    rounded = new int[Math.ceilDiv(maxOutput, filter.up)];
    sums = new float[rounded.length];
  }

  @Override
  public void run(short[] in, int length, int phase, short[] out, int count) {
    int up = filter.up;
    int down = filter.down;
    for (int plane = 0; plane < down; plane++) {
      deinterleave(in, plane, Math.ceilDiv(length - plane, down));
    }
    for (int first = 0; first < Math.min(up, count); first++) {
      int position = phase + first * down;
      int outputs = Math.ceilDiv(count - first, up);
      applyRow(position % up * filter.taps, position / up, outputs);
      round(outputs);
      interleave(out, first, outputs);
    }
  }

  private void deinterleave(short[] in, int plane, int count) {
    int start = plane * planeLength;
    for (int i = 0, from = plane; i < count; i++, from += filter.down) {
      planes[start + i] = in[from];
    }
  }

  /// Separate from [#interleave], whose stride would keep this loop from being vectorised.
  private void round(int outputs) {
    for (int i = 0; i < outputs; i++) {
      rounded[i] = Pcm.round(sums[i]);
    }
  }

  private void interleave(short[] out, int first, int outputs) {
    for (int i = 0, to = first; i < outputs; i++, to += filter.up) {
      out[to] = (short) rounded[i];
    }
  }

  private void applyRow(int row, int start, int outputs) {
    try {
      Arrays.fill(sums, 0, outputs, 0);
      for (int tap = 0; tap < filter.taps; tap += 4) {
        fourTaps.invokeExact(this, row + tap, start + tap, outputs);
      }
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  private static MethodHandle findFourTaps() {
    var type = MethodType.methodType(void.class, int.class, int.class, int.class);
    try {
      return MethodHandles.lookup().findVirtual(PlanarKernel.class, "applyFourTaps", type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("applyFourTaps is missing", e);
    }
  }

  void applyFourTaps(int tap, int sample, int outputs) {
    float[] sum = sums;
    int[] x = planes;
    int a = places[sample];
    int b = places[sample + 1];
    int c = places[sample + 2];
    int d = places[sample + 3];
    float ka = filter.rows[tap];
    float kb = filter.rows[tap + 1];
    float kc = filter.rows[tap + 2];
    float kd = filter.rows[tap + 3];
    for (int i = 0; i < outputs; i++) {
      sum[i] += (ka * x[a + i] + kb * x[b + i]) + (kc * x[c + i] + kd * x[d + i]);
    }
  }
}
