package dev.antiphon.providers.internal.acoustic;

/// Multiplies rows of quantised values by matrices, exactly. One thread may use it at a time.
interface Kernel {
  /// Arrays of rows are a multiple of this long. Rows past the count may be read and written.
  int TILE_ROWS = 4;

  /// A matrix of zeros, for any kernel of this class.
  Matrix newMatrix(int inputs, int outputs);

  /// Takes `inputs` values, starting at `from`, of each of `count` rows. They lie within ±255, and
  /// must stay unchanged until the last [#multiply].
  void load(int[][] rows, int count, int from, int inputs);

  /// Overwrites `sums` with the products of the loaded rows. Each has room for the outputs, rounded
  /// up to a multiple of 64.
  void multiply(Matrix matrix, int[][] sums);
}
