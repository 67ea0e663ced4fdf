package dev.antiphon.providers.internal.vad;

import static dev.antiphon.providers.internal.vad.SileroFile.BINS;
import static dev.antiphon.providers.internal.vad.SileroFile.FRAMES;
import static dev.antiphon.providers.internal.vad.SileroFile.WIDE;

import dev.antiphon.media.internal.vector.JitWarmUp;
import dev.antiphon.media.internal.vector.Lanes;
import dev.antiphon.providers.internal.vad.SileroFile.Parameters;
import java.util.Arrays;

/// Runs the model's kernels until C2 has compiled them. Before that a window takes milliseconds.
final class SileroWarmUp {
  /// A tile and a row left over, which reaches every kernel.
  private static final int BATCH = Matrix.TILE_ROWS + 1;

  /// The JVM compiles a method by how often it is called, so tiny layers get there soonest.
  private static final int INPUTS = 16;

  private SileroWarmUp() {}

  /// Returns false if the JVM has not compiled them in time.
  static boolean of(SileroWeights weights) {
    var first =
        new FirstEncoderLayer(new Parameters(ones(WIDE * INPUTS * EncoderLayer.TAPS), ones(WIDE)));
    var matrix = new Matrix(ones(WIDE * INPUTS), WIDE);
    var spectrum = new Spectrum(weights.taper);
    float[][] in = new float[2 * Matrix.TILE_ROWS][];
    Arrays.setAll(in, _ -> ones(BINS * Lanes.LANES));
    float[][][] out = new float[FRAMES][in.length][WIDE];
    float[] magnitudes = in[0].clone();
    int[] nonZero = new int[INPUTS];
    boolean kernels =
        JitWarmUp.await(
            () -> first.apply(in, out, BATCH),
            () -> {
              for (int count = 1; count <= BATCH; count++) {
                matrix.addProducts(in, out[0], count, nonZero);
              }
            },
            () -> spectrum.transform(magnitudes),
            () -> {
              for (float[] cell : out[1]) {
                Lstm.step(magnitudes, cell, out[2][0]);
              }
            });

    var model = new VectorSilero(weights);
    var states = new VoiceModel.State[BATCH];
    Arrays.setAll(states, _ -> model.newState());
    short[][] windows = new short[BATCH][VoiceModel.WINDOW_SAMPLES];
    float[] probabilities = new float[BATCH];
    return kernels && JitWarmUp.await(() -> model.score(states, windows, BATCH, probabilities));
  }

  private static float[] ones(int length) {
    float[] ones = new float[length];
    Arrays.fill(ones, 1);
    return ones;
  }
}
