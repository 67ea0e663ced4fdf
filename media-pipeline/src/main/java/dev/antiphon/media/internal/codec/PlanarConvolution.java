package dev.antiphon.media.internal.codec;

import java.util.Arrays;

/// The resampler's fast path for simple ratios such as 2:3, in loops that C2 vectorises.
///
/// C2 will not vectorise a float dot product, since that would reorder the sum. But outputs that
/// share a row of the filter read inputs `down` apart. Dealing the input into `down` planes makes
/// those inputs neighbours, and then one tap is applied to many outputs at once.
final class PlanarConvolution {
  private final PolyphaseFilter filter;
  private final int planeLength;

  /// Not floats: C2 gives up on a loop whose source might be the same array as its target.
  private final int[] planes;

  private final float[] sums;

  /// Whether the ratio leaves enough outputs for each row to fill the vectors.
  static boolean suits(PolyphaseFilter filter) {
    return filter.up <= 6 && filter.down <= 24;
  }

  PlanarConvolution(PolyphaseFilter filter, int maxInput, int maxOutput) {
    this.filter = filter;
    planeLength = Math.ceilDiv(maxInput, filter.down);
    planes = new int[planeLength * filter.down];
    sums = new float[Math.ceilDiv(maxOutput, filter.up)];
  }

  /// Computes `count` outputs, the first of them `phase / up` of a sample into the input.
  void run(short[] in, int length, int phase, short[] out, int count) {
    int up = filter.up;
    int down = filter.down;
    for (int plane = 0; plane < down; plane++) {
      for (int from = plane, to = plane * planeLength; from < length; from += down) {
        planes[to++] = in[from];
      }
    }
    for (int first = 0; first < Math.min(up, count); first++) {
      int position = phase + first * down;
      int outputs = Math.ceilDiv(count - first, up);
      applyRow(position % up * filter.taps, position / up, outputs);
      for (int i = 0; i < outputs; i++) {
        out[first + i * up] = Pcm.round(sums[i]);
      }
    }
  }

  private void applyRow(int row, int start, int outputs) {
    Arrays.fill(sums, 0, outputs, 0);
    int a = start % filter.down * planeLength + start / filter.down;
    for (int tap = row; tap < row + filter.taps; tap += 4) {
      int b = next(a);
      int c = next(b);
      int d = next(c);
      applyFourTaps(tap, a, b, c, d, outputs);
      a = next(d);
    }
  }

  /// Where the input sample after the one at `index` was dealt.
  private int next(int index) {
    int below = index + planeLength;
    return below < planes.length ? below : below - planes.length + 1;
  }

  private void applyFourTaps(int tap, int a, int b, int c, int d, int outputs) {
    float[] sum = sums;
    int[] x = planes;
    float ka = filter.rows[tap];
    float kb = filter.rows[tap + 1];
    float kc = filter.rows[tap + 2];
    float kd = filter.rows[tap + 3];
    for (int i = 0; i < outputs; i++) {
      sum[i] += (ka * x[a + i] + kb * x[b + i]) + (kc * x[c + i] + kd * x[d + i]);
    }
  }
}
