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
      float p = (4.30638e-5f * z + 2.765672e-4f) * z + 1.520143e-4f;
      p = (((p * z + 0.009270527f) * z + 0.04228201f) * z + 0.070523076f) * z + 1;
      p *= p;
      p *= p;
      p *= p;
      values[i] = 0.5f * (values[i] + size - size / (p * p));
    }
  }
}
