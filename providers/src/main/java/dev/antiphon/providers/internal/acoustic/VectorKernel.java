package dev.antiphon.providers.internal.acoustic;

import static dev.antiphon.media.internal.vector.Lanes.BYTES;
import static dev.antiphon.media.internal.vector.Lanes.LANES;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.LSHL;

import dev.antiphon.media.internal.vector.JitWarmUp;
import dev.antiphon.media.internal.vector.Lanes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorSpecies;

/// The kernel on the Vector API. It sums in 16 bits, which have twice the lanes of floats.
///
/// That is exact, because inputs are taken in runs too small to overflow whatever the weights, and
/// each run is then added to 32-bit sums. Most values are near zero, so runs are long.
final class VectorKernel implements Kernel {
  private static final VectorSpecies<Short> SHORTS = Lanes.SPECIES.withLanes(short.class);
  private static final VectorSpecies<Integer> INTS = Lanes.SPECIES.withLanes(int.class);

  /// Outputs that are summed together: a vector of bytes, two of shorts or four of ints.
  private static final int PANEL = 4 * LANES;

  /// In a run, the magnitudes of a row's values add up to 255 at most, since 255 times any weight
  /// fits a short. These bits show that one of four such sums has gone over.
  private static final long OVER_LIMIT = 0xff00_ff00_ff00_ff00L;

  /// An entry is an input's place in [#panel], then its value in each row of the tile.
  private static final int ENTRY = 1 + TILE_ROWS;

  private static final long RUN_BYTES = 2 * TILE_ROWS * BYTES;

  /// The low short of each pair starts from this, so that it can be read as unsigned.
  private static final int LOW_BIAS = 0x8000;

  private static final int MAX_TILE_INPUTS = Network.TOKENS / TILE_ROWS * Network.HIDDEN;

  private final short[] panel = new short[Network.HIDDEN * PANEL];
  private final int[] entries = new int[MAX_TILE_INPUTS * ENTRY];

  /// Run `n` has the entries from `runs[n]` to `runs[n + 1]`, and tiles have runs likewise.
  private final int[] runs = new int[MAX_TILE_INPUTS + 1];

  private final int[] tiles = new int[LogMel.FRAMES / TILE_ROWS + 1];

  /// The sums of each of a tile's runs. At worst a run has one input.
  private final MemorySegment runSums = Arena.ofAuto().allocate(Network.HIDDEN * RUN_BYTES, BYTES);

  private int tileCount;

  /// Waits until C2 has compiled the kernel, and returns false if it has not in time.
  static boolean warmUp() {
    var kernel = new VectorKernel();
    Matrix matrix = kernel.newMatrix(16, 16 * PANEL);
    int[][] rows = new int[2 * TILE_ROWS][matrix.inputs]; // The second tile's one run is empty.
    Arrays.setAll(rows[0], input -> 4 * input);
    int[][] sums = new int[rows.length][matrix.outputs];
    kernel.load(rows, rows.length, 0, matrix.inputs);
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
    for (int i = from; i < from + inputs; i++) {
      if ((a[i] | b[i] | c[i] | d[i]) == 0) {
        continue;
      }
      long size = Math.abs(a[i]) | Math.abs(b[i]) << 16;
      size |= (long) (Math.abs(c[i]) | Math.abs(d[i]) << 16) << 32;
      sizes += size;
      if ((sizes & OVER_LIMIT) != 0) {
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
        int first = tiles[tile];
        int count = tiles[tile + 1] - first;
        for (int run = 0; run < count; run++) {
          sumRun(runs[first + run], runs[first + run + 1], run * RUN_BYTES);
        }
        for (int row = 0; row < TILE_ROWS; row++) {
          addRuns(count, row, sums[tile * TILE_ROWS + row], output);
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
  private void sumRun(int from, int to, long out) {
    var a0 = IntVector.broadcast(INTS, LOW_BIAS).reinterpretAsShorts();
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
    a0.intoMemorySegment(runSums, out, LITTLE_ENDIAN);
    a1.intoMemorySegment(runSums, out + BYTES, LITTLE_ENDIAN);
    b0.intoMemorySegment(runSums, out + 2 * BYTES, LITTLE_ENDIAN);
    b1.intoMemorySegment(runSums, out + 3 * BYTES, LITTLE_ENDIAN);
    c0.intoMemorySegment(runSums, out + 4 * BYTES, LITTLE_ENDIAN);
    c1.intoMemorySegment(runSums, out + 5 * BYTES, LITTLE_ENDIAN);
    d0.intoMemorySegment(runSums, out + 6 * BYTES, LITTLE_ENDIAN);
    d1.intoMemorySegment(runSums, out + 7 * BYTES, LITTLE_ENDIAN);
  }

  /// Adds up one row's runs. Pairs of shorts are summed whole, and so are their high halves: the
  /// difference is the sum of the low halves.
  private void addRuns(int count, int row, int[] out, int to) {
    var whole0 = IntVector.broadcast(INTS, -count * LOW_BIAS);
    var whole1 = whole0;
    var high0 = IntVector.zero(INTS);
    var high1 = high0;
    for (int run = 0; run < count; run++) {
      long at = run * RUN_BYTES + 2 * BYTES * row;
      var pairs0 = IntVector.fromMemorySegment(INTS, runSums, at, LITTLE_ENDIAN);
      var pairs1 = IntVector.fromMemorySegment(INTS, runSums, at + BYTES, LITTLE_ENDIAN);
      whole0 = whole0.add(pairs0);
      whole1 = whole1.add(pairs1);
      high0 = high0.add(pairs0.lanewise(ASHR, 16));
      high1 = high1.add(pairs1.lanewise(ASHR, 16));
    }
    whole0.sub(high0.lanewise(LSHL, 16)).intoArray(out, to);
    high0.intoArray(out, to + LANES);
    whole1.sub(high1.lanewise(LSHL, 16)).intoArray(out, to + 2 * LANES);
    high1.intoArray(out, to + 3 * LANES);
  }
}
