package dev.antiphon.testing;

import dev.antiphon.providers.internal.vad.VoiceModel;

/// A simulated voice model: anything loud is speech, so a tone can stand in for a caller.
public final class LoudnessModel implements VoiceModel {
  private static final int LOUD = 1_000;

  private final Runnable eachPass;

  public LoudnessModel() {
    this(() -> {});
  }

  public LoudnessModel(Runnable eachPass) {
    this.eachPass = eachPass;
  }

  @Override
  public State newState() {
    return new State() {};
  }

  @Override
  public void score(State[] states, short[][] windows, int count, float[] probabilities) {
    eachPass.run();
    for (int i = 0; i < count; i++) {
      long sum = 0;
      for (short sample : windows[i]) {
        sum += Math.abs(sample);
      }
      probabilities[i] = sum / WINDOW_SAMPLES > LOUD ? 0.95f : 0.02f;
    }
  }

  @Override
  public void close() {}
}
