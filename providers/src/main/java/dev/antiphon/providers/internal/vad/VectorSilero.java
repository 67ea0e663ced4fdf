package dev.antiphon.providers.internal.vad;

import static dev.antiphon.providers.internal.vad.SileroFile.BINS;
import static dev.antiphon.providers.internal.vad.SileroFile.FRAMES;
import static dev.antiphon.providers.internal.vad.SileroFile.NARROW;
import static dev.antiphon.providers.internal.vad.SileroFile.WIDE;

import dev.antiphon.media.internal.vector.Lanes;

/// The bundled Silero model, computed with the Vector API. [FastVad] makes them.
///
/// A batch goes through one layer at a time, so that a layer's weights are fetched once for all of
/// its windows. An instance owns only the rows between the layers, and scoring allocates nothing.
final class VectorSilero implements VoiceModel {

  private final SileroWeights weights;
  private final Spectrum spectrum;
  private final float[][] spectra = new float[MAX_BATCH / Spectrum.WINDOWS][BINS * Lanes.LANES];
  private final float[][][] first = new float[FRAMES][MAX_BATCH][WIDE];
  private final float[][][] second = new float[2][MAX_BATCH][NARROW];
  private final float[][][] third = new float[1][MAX_BATCH][NARROW];
  private final float[][][] fourth = new float[1][MAX_BATCH][WIDE];
  private final float[][] previousOutputs = new float[MAX_BATCH][WIDE];
  private final float[][] gates = new float[MAX_BATCH][Lstm.GATES];
  private final int[] nonZero = new int[WIDE];

  VectorSilero(SileroWeights weights) {
    this.weights = weights;
    this.spectrum = new Spectrum(weights.taper);
  }

  @Override
  public State newState() {
    return new SileroState();
  }

  @Override
  public void score(State[] states, short[][] windows, int count, float[] probabilities) {
    for (int i = 0; i < count; i++) {
      var state = (SileroState) states[i];
      System.arraycopy(state.output, 0, previousOutputs[i], 0, WIDE);
      int slot = i % Spectrum.WINDOWS;
      spectrum.put(slot, state, windows[i]);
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
      var state = (SileroState) states[i];
      // About three in four of the encoder's outputs are zero.
      weights.gatesFromEncoder.addSparseProduct(fourth[0][i], gates[i], nonZero);
      Lstm.step(gates[i], state.cell, state.output);
      probabilities[i] = probability(state.output);
    }
  }

  private float probability(float[] output) {
    float sum = weights.decoder.bias()[0];
    for (int i = 0; i < WIDE; i++) {
      sum += Math.max(output[i], 0) * weights.decoder.weights()[i];
    }
    return (float) (1 / (1 + Math.exp(-sum)));
  }

  @Override
  public void close() {}
}
