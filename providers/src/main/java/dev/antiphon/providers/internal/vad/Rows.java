package dev.antiphon.providers.internal.vad;

import static dev.antiphon.media.internal.vector.Lanes.LANES;
import static dev.antiphon.media.internal.vector.Lanes.SPECIES;

import jdk.incubator.vector.FloatVector;

/// Operations on the activations between two layers, which have a row for each window.
final class Rows {
  private Rows() {}

  /// Fills whole tiles, or the sums in a tile's spare rows would grow without end.
  static void fill(float[][] rows, int count, float[] values) {
    for (int i = 0; i < Math.ceilDiv(count, Matrix.TILE_ROWS) * Matrix.TILE_ROWS; i++) {
      System.arraycopy(values, 0, rows[i], 0, values.length);
    }
  }

  static void rectify(float[][] rows, int count) {
    for (int i = 0; i < count; i++) {
      rectify(rows[i]);
    }
  }

  private static void rectify(float[] row) {
    for (int i = 0; i < row.length; i += LANES) {
      FloatVector.fromArray(SPECIES, row, i).max(0).intoArray(row, i);
    }
  }
}
