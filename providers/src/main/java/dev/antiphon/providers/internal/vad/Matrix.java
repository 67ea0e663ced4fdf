package dev.antiphon.providers.internal.vad;

import static dev.antiphon.media.internal.vector.Lanes.BYTES;
import static dev.antiphon.media.internal.vector.Lanes.LANES;
import static dev.antiphon.media.internal.vector.Lanes.ORDER;
import static dev.antiphon.media.internal.vector.Lanes.SPECIES;

import dev.antiphon.media.internal.vector.Lanes;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.FloatVector;

/// Weights that multiply a row of inputs for each window. Any thread may use them.
///
/// Every sum is taken in the order of the inputs, so a result does not depend on its batch.
final class Matrix {
  /// Rows that share each load of a weight. Arrays of rows are a multiple of this long.
  static final int TILE_ROWS = 4;

  private static final int PANEL = 4 * LANES;

  /// By panel of outputs, then input and output.
  private final MemorySegment weights;

  private final int inputs;
  private final int outputs;

  /// @param values by output, then input
  Matrix(float[] values, int outputs) {
    this.weights = Lanes.inPanels(values, outputs, PANEL);
    this.inputs = values.length / outputs;
    this.outputs = outputs;
  }

  /// Adds the products of `count` rows to `out`. Other rows of the last tile may be changed too.
  ///
  /// @param nonZero room for an index for each input
  void addProducts(float[][] in, float[][] out, int count, int[] nonZero) {
    int tiled = count % TILE_ROWS == 1 ? count - 1 : count;
    for (int output = 0; output < outputs; output += PANEL / 2) {
      for (int row = 0; row < tiled; row += TILE_ROWS) {
        addTile(in, out, row, output);
      }
    }
    if (tiled < count) {
      addSparseProduct(in[tiled], out[tiled], nonZero);
    }
  }

  /// Adds the product of one row, and never loads the weights of an input that is zero.
  void addSparseProduct(float[] in, float[] out, int[] nonZero) {
    int count = 0;
    for (int i = 0; i < inputs; i++) {
      nonZero[count] = i;
      int bits = Float.floatToRawIntBits(in[i]);
      count += (bits | -bits) >>> 31; // A branch here could not be predicted.
    }
    for (int output = 0; count > 0 && output < outputs; output += PANEL) {
      addRow(in, nonZero, count, out, output);
    }
  }

  /// Where the first input's weight for an output lies.
  private long start(int output) {
    return (long) (output / PANEL * PANEL * inputs + output % PANEL) * Float.BYTES;
  }

  /// Four rows, `a` to `d`, by half a panel: eight sums, which even AVX2's registers can hold.
  private void addTile(float[][] in, float[][] out, int row, int to) {
    long panel = start(to);
    float[] a = in[row];
    float[] b = in[row + 1];
    float[] c = in[row + 2];
    float[] d = in[row + 3];
    var a0 = FloatVector.zero(SPECIES);
    var a1 = a0;
    var b0 = a0;
    var b1 = a0;
    var c0 = a0;
    var c1 = a0;
    var d0 = a0;
    var d1 = a0;
    for (int i = 0; i < inputs; i++) {
      long at = panel + i * (4 * BYTES);
      var w0 = FloatVector.fromMemorySegment(SPECIES, weights, at, ORDER);
      var w1 = FloatVector.fromMemorySegment(SPECIES, weights, at + BYTES, ORDER);
      var x = FloatVector.broadcast(SPECIES, a[i]);
      a0 = w0.fma(x, a0);
      a1 = w1.fma(x, a1);
      x = FloatVector.broadcast(SPECIES, b[i]);
      b0 = w0.fma(x, b0);
      b1 = w1.fma(x, b1);
      x = FloatVector.broadcast(SPECIES, c[i]);
      c0 = w0.fma(x, c0);
      c1 = w1.fma(x, c1);
      x = FloatVector.broadcast(SPECIES, d[i]);
      d0 = w0.fma(x, d0);
      d1 = w1.fma(x, d1);
    }
    a0.add(FloatVector.fromArray(SPECIES, out[row], to)).intoArray(out[row], to);
    a1.add(FloatVector.fromArray(SPECIES, out[row], to + LANES)).intoArray(out[row], to + LANES);
    b0.add(FloatVector.fromArray(SPECIES, out[row + 1], to)).intoArray(out[row + 1], to);
    b1.add(FloatVector.fromArray(SPECIES, out[row + 1], to + LANES))
        .intoArray(out[row + 1], to + LANES);
    c0.add(FloatVector.fromArray(SPECIES, out[row + 2], to)).intoArray(out[row + 2], to);
    c1.add(FloatVector.fromArray(SPECIES, out[row + 2], to + LANES))
        .intoArray(out[row + 2], to + LANES);
    d0.add(FloatVector.fromArray(SPECIES, out[row + 3], to)).intoArray(out[row + 3], to);
    d1.add(FloatVector.fromArray(SPECIES, out[row + 3], to + LANES))
        .intoArray(out[row + 3], to + LANES);
  }

  private void addRow(float[] in, int[] nonZero, int count, float[] out, int to) {
    long panel = start(to);
    var sum0 = FloatVector.zero(SPECIES);
    var sum1 = sum0;
    var sum2 = sum0;
    var sum3 = sum0;
    for (int i = 0; i < count; i++) {
      long at = panel + nonZero[i] * (4 * BYTES);
      var x = FloatVector.broadcast(SPECIES, in[nonZero[i]]);
      sum0 = FloatVector.fromMemorySegment(SPECIES, weights, at, ORDER).fma(x, sum0);
      sum1 = FloatVector.fromMemorySegment(SPECIES, weights, at + BYTES, ORDER).fma(x, sum1);
      sum2 = FloatVector.fromMemorySegment(SPECIES, weights, at + 2 * BYTES, ORDER).fma(x, sum2);
      sum3 = FloatVector.fromMemorySegment(SPECIES, weights, at + 3 * BYTES, ORDER).fma(x, sum3);
    }
    sum0.add(FloatVector.fromArray(SPECIES, out, to)).intoArray(out, to);
    sum1.add(FloatVector.fromArray(SPECIES, out, to + LANES)).intoArray(out, to + LANES);
    sum2.add(FloatVector.fromArray(SPECIES, out, to + 2 * LANES)).intoArray(out, to + 2 * LANES);
    sum3.add(FloatVector.fromArray(SPECIES, out, to + 3 * LANES)).intoArray(out, to + 3 * LANES);
  }
}
