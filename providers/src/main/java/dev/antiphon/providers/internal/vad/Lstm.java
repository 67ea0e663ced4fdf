package dev.antiphon.providers.internal.vad;

import static dev.antiphon.media.internal.vector.Lanes.LANES;
import static dev.antiphon.media.internal.vector.Lanes.SPECIES;
import static dev.antiphon.providers.internal.vad.SileroFile.WIDE;

import jdk.incubator.vector.FloatVector;

/// One step of the model's LSTM, once its gates are summed.
///
/// A sigmoid is taken as `(1 + tanh(x / 2)) / 2`. That is either zero or over 1e-8, so a closed
/// gate never yields subnormal numbers, which are very slow to compute with.
final class Lstm {

  static final int GATES = 4 * WIDE;

  private static final int INPUT = 0;
  private static final int FORGET = WIDE;
  private static final int CANDIDATE = 2 * WIDE;
  private static final int OUTPUT = 3 * WIDE;

  /// Past this, a float cannot tell tanh from 1.
  private static final float SATURATED = 9;

  private Lstm() {}

  /// Halves, in place, the weights or biases of the three gates that are sigmoids.
  static float[] forTanh(float[] byGate) {
    int each = byGate.length / GATES;
    for (int i = 0; i < byGate.length; i++) {
      if (i < CANDIDATE * each || i >= OUTPUT * each) {
        byGate[i] /= 2;
      }
    }
    return byGate;
  }

  /// Advances `cell` and writes `output`. It overwrites `gates`.
  static void step(float[] gates, float[] cell, float[] output) {
    for (int i = 0; i < GATES; i += LANES) {
      tanh(gates, gates, i);
    }
    for (int i = 0; i < WIDE; i += LANES) {
      updateCell(gates, cell, i);
    }
    for (int i = 0; i < WIDE; i += LANES) {
      tanh(cell, output, i);
    }
    for (int i = 0; i < WIDE; i++) {
      output[i] *= gates[OUTPUT + i] * 0.5f + 0.5f;
    }
  }

  private static void updateCell(float[] gates, float[] cell, int i) {
    var half = FloatVector.broadcast(SPECIES, 0.5f);
    var input = FloatVector.fromArray(SPECIES, gates, INPUT + i).fma(half, half);
    var forget = FloatVector.fromArray(SPECIES, gates, FORGET + i).fma(half, half);
    var added = FloatVector.fromArray(SPECIES, gates, CANDIDATE + i).mul(input);
    FloatVector.fromArray(SPECIES, cell, i).fma(forget, added).intoArray(cell, i);
  }

  /// One vector's tanh, by a minimax ratio of polynomials whose own error is below a float's.
  static void tanh(float[] in, float[] out, int i) {
    var x = FloatVector.fromArray(SPECIES, in, i).min(SATURATED).max(-SATURATED);
    var square = x.mul(x);
    var numerator =
        square
            .fma(1.3419865e-8f, 2.0661293e-5f)
            .fma(square, FloatVector.broadcast(SPECIES, 3.498998e-3f))
            .fma(square, FloatVector.broadcast(SPECIES, 0.13383982f))
            .fma(square, FloatVector.broadcast(SPECIES, 1));
    var denominator =
        square
            .fma(7.804747e-7f, 3.2910414e-4f)
            .fma(square, FloatVector.broadcast(SPECIES, 0.025890214f))
            .fma(square, FloatVector.broadcast(SPECIES, 0.46717304f))
            .fma(square, FloatVector.broadcast(SPECIES, 1));
    x.mul(numerator).div(denominator).intoArray(out, i);
  }
}
