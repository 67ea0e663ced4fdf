package dev.antiphon.providers.internal.acoustic;

/// Rounds a tensor to 8 bits, as ONNX's `QuantizeLinear` does, and takes the zero point off.
record Quantizer(float scale, int zeroPoint) {
  /// Adding this leaves a float's nearest integer in its low bits. Unlike a cast, that is cheap in
  /// vectors.
  private static final float ROUNDER = 0x1.8p23f;

  /// @param steps a value divided by the scale, within ±4 million
  int round(float steps) {
    int nearest = Float.floatToRawIntBits(steps + ROUNDER) - Float.floatToRawIntBits(ROUNDER);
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
