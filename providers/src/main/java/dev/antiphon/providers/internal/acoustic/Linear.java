package dev.antiphon.providers.internal.acoustic;

/// A fully connected layer, or a convolution over rows that hold all of its taps.
final class Linear {
  private final Matrix weights;
  private final Quantizer output;

  /// From each output's sum to steps of the output's scale.
  private final float[] factors;

  private final int[] biasBeforeRounding;
  private final float[] biasAfterRounding;

  Linear(
      Matrix weights,
      float[] factors,
      int[] biasBeforeRounding,
      Quantizer output,
      float[] biasAfterRounding) {
    this.weights = weights;
    this.factors = factors;
    this.biasBeforeRounding = biasBeforeRounding;
    this.output = output;
    this.biasAfterRounding = biasAfterRounding;
  }

  /// Multiplies the rows that the workspace's kernel has loaded. Results are taken by [#row].
  void multiply(Workspace work) {
    work.kernel.multiply(weights, work.sums);
  }

  /// One row of the last product. The array is the workspace's, and the next call reuses it.
  float[] row(Workspace work, int row) {
    int[] sums = work.sums[row];
    round(sums);
    float[] out = work.row;
    float scale = output.scale();
    for (int i = 0; i < factors.length; i++) {
      out[i] = sums[i] * scale + biasAfterRounding[i];
    }
    return out;
  }

  private void round(int[] sums) {
    for (int i = 0; i < factors.length; i++) {
      sums[i] = output.round((sums[i] + biasBeforeRounding[i]) * factors[i]);
    }
  }
}
