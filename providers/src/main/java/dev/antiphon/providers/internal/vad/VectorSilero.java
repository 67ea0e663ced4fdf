package dev.antiphon.providers.internal.vad;

/// The bundled Silero model, computed with the Vector API. [FastVad] makes them.
///
/// A batch goes through one layer at a time, so that a layer's weights are fetched once for all of
/// its windows. An instance owns only the rows between the layers, and scoring allocates nothing.
final class VectorSilero implements VoiceModel {
  private static final int WIDE = FirstEncoderLayer.CHANNELS;
  private static final int NARROW = 64;

  private final SileroWeights weights;
  private final Spectrum spectrum;
  private final float[][] spectra =
      new float[MAX_BATCH / Spectrum.WINDOWS][Spectrum.BINS * Lanes.LANES];
  private final float[][][] first = new float[Spectrum.FRAMES][MAX_BATCH][WIDE];
  private final float[][][] second = new float[2][MAX_BATCH][NARROW];
  private final float[][][] third = new float[1][MAX_BATCH][NARROW];
  private final float[][][] fourth = new float[1][MAX_BATCH][WIDE];
  private final float[][] previousOutputs = new float[MAX_BATCH][Lstm.WIDTH];
  private final float[][] gates = new float[MAX_BATCH][Lstm.GATES];
  private final int[] nonZero = new int[WIDE];

  static final class CallState implements State {
    final short[] context = new short[Spectrum.CONTEXT_SAMPLES];
    final float[] cell = new float[Lstm.WIDTH];
    final float[] output = new float[Lstm.WIDTH];
  }

  VectorSilero(SileroWeights weights) {
    this.weights = weights;
    this.spectrum = new Spectrum(weights.taper);
  }

  @Override
  public State newState() {
    return new CallState();
  }

  @Override
  public void score(State[] states, short[][] windows, int count, float[] probabilities) {
    for (int i = 0; i < count; i++) {
      var state = (CallState) states[i];
      System.arraycopy(state.output, 0, previousOutputs[i], 0, Lstm.WIDTH);
      int slot = i % Spectrum.WINDOWS;
      spectrum.put(slot, state.context, windows[i]);
      if (slot == Spectrum.WINDOWS - 1 || i == count - 1) {
        spectrum.transform(spectra[i / Spectrum.WINDOWS]);
      }
    }
    weights.first.apply(spectra, first, count);
    weights.second.apply(first, second, count, nonZero);
    weights.third.apply(second, third, count, nonZero);
    weights.fourth.apply(third, fourth, count, nonZero);
    Rows.fill(gates, count, weights.gateBias);
    weights.gatesFromState.addProducts(previousOutputs, gates, count, nonZero);
    for (int i = 0; i < count; i++) {
      var state = (CallState) states[i];
      // About three in four of the encoder's outputs are zero.
      weights.gatesFromEncoder.addSparseProduct(fourth[0][i], gates[i], nonZero);
      Lstm.step(gates[i], state.cell, state.output);
      probabilities[i] = decoder(state.output);
    }
  }

  private float decoder(float[] output) {
    float sum = weights.decoderBias;
    for (int i = 0; i < Lstm.WIDTH; i++) {
      sum += Math.max(output[i], 0) * weights.decoder[i];
    }
    return (float) (1 / (1 + Math.exp(-sum)));
  }

  @Override
  public void close() {}
}
