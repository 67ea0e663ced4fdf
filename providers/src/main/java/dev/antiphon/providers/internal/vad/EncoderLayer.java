package dev.antiphon.providers.internal.vad;

import dev.antiphon.providers.internal.vad.SileroFile.Parameters;

/// One of the encoder's later layers: three taps over frames, with a frame of padding at each end.
/// Taps that meet the padding are left out. Any thread may use it.
final class EncoderLayer {
  static final int TAPS = 3;

  /// One matrix for each tap. Separate sums also have less rounding error than one long sum.
  private final Matrix[] taps = new Matrix[TAPS];

  private final float[] bias;
  private final int stride;

  EncoderLayer(Parameters layer, int stride) {
    float[] kernel = layer.weights();
    this.bias = layer.bias();
    this.stride = stride;
    float[] values = new float[kernel.length / TAPS];
    for (int tap = 0; tap < TAPS; tap++) {
      for (int i = 0; i < values.length; i++) {
        values[i] = kernel[i * TAPS + tap];
      }
      taps[tap] = new Matrix(values, bias.length);
    }
  }

  /// Both `in` and `out` are by frame, then window and channel.
  void apply(float[][][] in, float[][][] out, int count, int[] nonZero) {
    for (int frame = 0; frame < out.length; frame++) {
      Rows.fill(out[frame], count, bias);
      for (int tap = 0; tap < TAPS; tap++) {
        int source = frame * stride + tap - 1;
        if (source >= 0 && source < in.length) {
          taps[tap].addProducts(in[source], out[frame], count, nonZero);
        }
      }
      Rows.rectify(out[frame], count);
    }
  }
}
