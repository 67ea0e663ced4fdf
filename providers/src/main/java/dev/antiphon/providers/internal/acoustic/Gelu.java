package dev.antiphon.providers.internal.acoustic;

/// The Gaussian error linear unit, in arithmetic that C2 can vectorise.
final class Gelu {
  private static final float SQRT_HALF = (float) Math.sqrt(0.5);

  private Gelu() {}

  /// Uses Abramowitz and Stegun's formula 7.1.28: erfc is a polynomial to the power of -16.
  static void apply(float[] values, int length) {
    for (int i = 0; i < length; i++) {
      float size = Math.abs(values[i]);
      float z = size * SQRT_HALF;
      float p = (0.0000430638f * z + 0.0002765672f) * z + 0.0001520143f;
      p = (((p * z + 0.0092705272f) * z + 0.0422820123f) * z + 0.0705230784f) * z + 1;
      p *= p;
      p *= p;
      p *= p;
      values[i] = 0.5f * (values[i] + size - size / (p * p));
    }
  }
}
