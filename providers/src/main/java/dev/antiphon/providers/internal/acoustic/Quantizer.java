package dev.antiphon.providers.internal.acoustic;

/// Rounds a tensor to 8 bits, as ONNX's `QuantizeLinear` does, and takes the zero point off.
record Quantizer(float scale, int zeroPoint) {
  /// Floats of this size are whole numbers, so adding it rounds, with ties to even.
  private static final float ROUNDER = 0x1.8p23f;

  /// @param steps a value divided by the scale, within ±4 million
  int round(float steps) {
    int nearest = (int) (steps + ROUNDER) - (int) ROUNDER;
    return Math.min(Math.max(nearest, -zeroPoint), 255 - zeroPoint);
  }

  void apply(float[] in, int[] out, int length) {
    apply(in, 1, out, length);
  }

  /// Multiplies by `gain` first.
  void apply(float[] in, float gain, int[] out, int length) {
    float factor = gain / scale;
    for (int i = 0; i < length; i++) {
      out[i] = round(in[i] * factor);
    }
  }
}
