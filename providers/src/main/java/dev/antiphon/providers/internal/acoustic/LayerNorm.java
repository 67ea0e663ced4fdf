package dev.antiphon.providers.internal.acoustic;

/// Layer normalisation.
final class LayerNorm {
  private static final double EPSILON = 1e-5;

  private final float[] gain;
  private final float[] bias;

  LayerNorm(float[] gain, float[] bias) {
    this.gain = gain;
    this.bias = bias;
  }

  /// The arrays may be the same.
  void apply(float[] in, float[] out) {
    int length = gain.length;
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < length; i += 2) { // In pairs, since each addition waits for the last.
      sum += in[i] + in[i + 1];
      squares += in[i] * in[i] + in[i + 1] * in[i + 1];
    }
    float mean = (float) (sum / length);
    float factor = (float) (1 / Math.sqrt(Math.max(0, squares / length - mean * mean) + EPSILON));
    for (int i = 0; i < length; i++) {
      out[i] = (in[i] - mean) * factor * gain[i] + bias[i];
    }
  }

  /// Normalises and quantises every token, and loads them into the kernel.
  void load(Workspace work, Quantizer quantizer) {
    for (int token = 0; token < Network.TOKENS; token++) {
      apply(work.tokens[token], work.row);
      quantizer.apply(work.row, work.quantized[token], Network.WIDTH);
    }
    work.kernel.load(work.quantized, Network.TOKENS, 0, Network.WIDTH);
  }
}
