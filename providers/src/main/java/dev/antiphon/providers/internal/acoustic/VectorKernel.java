package dev.antiphon.providers.internal.acoustic;

import static dev.antiphon.media.internal.vector.Lanes.BYTES;
import static dev.antiphon.media.internal.vector.Lanes.LANES;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.LSHL;

import dev.antiphon.media.internal.vector.JitWarmUp;
import dev.antiphon.media.internal.vector.Lanes;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorSpecies;

/// The kernel on the Vector API. It sums in 16 bits, which have twice the lanes of floats.
///
/// That is exact, because inputs are taken in runs too small to overflow whatever the weights, and
/// each run is then added to 32-bit sums. Most values are near zero, so a run has dozens.
final class VectorKernel implements Kernel {
  private static final VectorSpecies<Short> SHORTS = Lanes.SPECIES.withLanes(short.class);
  private static final VectorSpecies<Integer> INTS = Lanes.SPECIES.withLanes(int.class);

  /// Outputs that are summed together: a vector of bytes, two of shorts or four of ints.
  private static final int PANEL = 4 * LANES;

  /// The most that the magnitudes of a row's values may add up to in one run.
  private static final int RUN_LIMIT = Short.MAX_VALUE / -Byte.MIN_VALUE;

  /// An entry is an input's place in [#panel], then its value in each row of the tile.
  private static final int ENTRY = 1 + TILE_ROWS;

  private static final int MAX_TILE_INPUTS = Network.TOKENS / TILE_ROWS * Network.HIDDEN;

  private final short[] panel = new short[Network.HIDDEN * PANEL];
  private final int[] entries = new int[MAX_TILE_INPUTS * ENTRY];

  /// Run `n` has the entries from `runs[n]` to `runs[n + 1]`, and tiles have runs likewise.
  private final int[] runs = new int[MAX_TILE_INPUTS + 1];

  private final int[] tiles = new int[LogMel.FRAMES / TILE_ROWS + 1];
  private final int[] tileSums = new int[TILE_ROWS * PANEL];
  private int tileCount;

  /// Waits until C2 has compiled the kernel, and returns false if it has not in time.
  static boolean warmUp() {
    var kernel = new VectorKernel();
    Matrix matrix = kernel.newMatrix(16, 16 * PANEL);
    int[][] rows = new int[TILE_ROWS][matrix.inputs];
    Arrays.setAll(rows[0], input -> 4 * input);
    int[][] sums = new int[TILE_ROWS][matrix.outputs];
    kernel.load(rows, TILE_ROWS, 0, matrix.inputs);
    return JitWarmUp.await(() -> kernel.multiply(matrix, sums));
  }

  @Override
  public Matrix newMatrix(int inputs, int outputs) {
    // Widening twice, by shifts, takes the four bytes of an int to four vectors in this order.
    int[] byteOfVector = {0, 2, 1, 3};
    int[] columns = new int[outputs];
    for (int output = 0; output < outputs; output++) {
      int start = output / PANEL * PANEL * inputs;
      columns[output] = start + output % LANES * 4 + byteOfVector[output % PANEL / LANES];
    }
    return new Matrix(inputs, columns, PANEL, Math.ceilDiv(outputs, PANEL) * PANEL * inputs);
  }

  @Override
  public void load(int[][] rows, int count, int from, int inputs) {
    tileCount = Math.ceilDiv(count, TILE_ROWS);
    for (int tile = 0; tile < tileCount; tile++) {
      tiles[tile + 1] = loadTile(rows, tile * TILE_ROWS, from, inputs, tiles[tile]);
    }
  }

  /// Lists the inputs that are not zero in all four rows, and returns the next free run.
  private int loadTile(int[][] rows, int row, int from, int inputs, int run) {
    int[] a = rows[row];
    int[] b = rows[row + 1];
    int[] c = rows[row + 2];
    int[] d = rows[row + 3];
    int at = runs[run];
    long sizes = 0; // Four sums of 16 bits each.
    long overLimit = (0xffff & ~RUN_LIMIT) * 0x0001_0001_0001_0001L;
    for (int i = from; i < from + inputs; i++) {
      if ((a[i] | b[i] | c[i] | d[i]) == 0) {
        continue;
      }
      long size = Math.abs(a[i]) | Math.abs(b[i]) << 16;
      size |= (long) (Math.abs(c[i]) | Math.abs(d[i]) << 16) << 32;
      sizes += size;
      if ((sizes & overLimit) != 0) {
        runs[++run] = at;
        sizes = size;
      }
      entries[at] = (i - from) * PANEL;
      entries[at + 1] = twice(a[i]);
      entries[at + 2] = twice(b[i]);
      entries[at + 3] = twice(c[i]);
      entries[at + 4] = twice(d[i]);
      at += ENTRY;
    }
    runs[++run] = at;
    return run;
  }

  /// Two equal shorts. C2 broadcasts an int straight from memory, but not a short.
  private static int twice(int value) {
    return (value & 0xffff) * 0x1_0001;
  }

  @Override
  public void multiply(Matrix matrix, int[][] sums) {
    for (int output = 0; output < matrix.outputs; output += PANEL) {
      widen(matrix.bytes, (long) output * matrix.inputs, matrix.inputs);
      for (int tile = 0; tile < tileCount; tile++) {
        for (int run = tiles[tile]; run < tiles[tile + 1]; run++) {
          addRun(runs[run], runs[run + 1]);
        }
        for (int row = 0; row < TILE_ROWS; row++) {
          takeSums(row, sums[tile * TILE_ROWS + row], output);
        }
      }
    }
  }

  private void widen(MemorySegment bytes, long start, int inputs) {
    for (int i = 0; i < inputs; i++) {
      var pairs = ShortVector.fromMemorySegment(SHORTS, bytes, start + i * BYTES, LITTLE_ENDIAN);
      pairs.lanewise(LSHL, 8).lanewise(ASHR, 8).intoArray(panel, i * PANEL);
      pairs.lanewise(ASHR, 8).intoArray(panel, i * PANEL + PANEL / 2);
    }
  }

  /// Four rows, `a` to `d`, by one panel: eight sums, which even AVX2's registers can hold.
  private void addRun(int from, int to) {
    var a0 = ShortVector.zero(SHORTS);
    var a1 = a0;
    var b0 = a0;
    var b1 = a0;
    var c0 = a0;
    var c1 = a0;
    var d0 = a0;
    var d1 = a0;
    for (int at = from; at < to; at += ENTRY) {
      var w0 = ShortVector.fromArray(SHORTS, panel, entries[at]);
      var w1 = ShortVector.fromArray(SHORTS, panel, entries[at] + PANEL / 2);
      var x = IntVector.broadcast(INTS, entries[at + 1]).reinterpretAsShorts();
      a0 = a0.add(w0.mul(x));
      a1 = a1.add(w1.mul(x));
      x = IntVector.broadcast(INTS, entries[at + 2]).reinterpretAsShorts();
      b0 = b0.add(w0.mul(x));
      b1 = b1.add(w1.mul(x));
      x = IntVector.broadcast(INTS, entries[at + 3]).reinterpretAsShorts();
      c0 = c0.add(w0.mul(x));
      c1 = c1.add(w1.mul(x));
      x = IntVector.broadcast(INTS, entries[at + 4]).reinterpretAsShorts();
      d0 = d0.add(w0.mul(x));
      d1 = d1.add(w1.mul(x));
    }
    a0.intoArray(runSums, 0);
    a1.intoArray(runSums, 2 * LANES);
    b0.intoArray(runSums, 4 * LANES);
    b1.intoArray(runSums, 6 * LANES);
    c0.intoArray(runSums, 8 * LANES);
    c1.intoArray(runSums, 10 * LANES);
    d0.intoArray(runSums, 12 * LANES);
    d1.intoArray(runSums, 14 * LANES);
    carry();
  }

  private final short[] runSums = new short[TILE_ROWS * PANEL];

  private void carry() {
    for (int at = 0; at < TILE_ROWS * PANEL; at += 2 * LANES) {
      var pairs = ShortVector.fromArray(SHORTS, runSums, at).reinterpretAsInts();
      var low = pairs.lanewise(LSHL, 16).lanewise(ASHR, 16);
      var high = pairs.lanewise(ASHR, 16);
      low.add(IntVector.fromArray(INTS, tileSums, at)).intoArray(tileSums, at);
      high.add(IntVector.fromArray(INTS, tileSums, at + LANES)).intoArray(tileSums, at + LANES);
    }
  }

  private void takeSums(int row, int[] out, int to) {
    for (int i = 0; i < PANEL; i += LANES) {
      IntVector.fromArray(INTS, tileSums, row * PANEL + i).intoArray(out, to + i);
      IntVector.zero(INTS).intoArray(tileSums, row * PANEL + i);
    }
  }
}
