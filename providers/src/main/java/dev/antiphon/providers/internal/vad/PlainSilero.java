package dev.antiphon.providers.internal.vad;

import static dev.antiphon.providers.internal.vad.SileroFile.BINS;
import static dev.antiphon.providers.internal.vad.SileroFile.FRAMES;
import static dev.antiphon.providers.internal.vad.SileroFile.HOP;
import static dev.antiphon.providers.internal.vad.SileroFile.NARROW;
import static dev.antiphon.providers.internal.vad.SileroFile.WIDE;

import dev.antiphon.providers.internal.vad.SileroFile.Parameters;
import java.util.Arrays;
import java.util.stream.IntStream;

/// The bundled Silero model in plain loops, for a JVM where [FastVad] cannot run.
///
/// It takes one window at a time, and every layer is a convolution, the Fourier transform included.
/// An instance owns only the rows between the layers, and scoring allocates nothing.
public final class PlainSilero implements VoiceModel {

  private static final SileroFile FILE = new SileroFile();
  private static final Layer FOURIER =
      new Layer(new Parameters(FILE.fourierBasis(), new float[2 * BINS]));
  private static final Layer[] ENCODER =
      IntStream.range(0, 4).mapToObj(FILE::encoder).map(Layer::new).toArray(Layer[]::new);
  private static final int[] STRIDES = {1, 2, 2, 1};
  private static final Layer FROM_ENCODER = new Layer(FILE.gatesFromEncoder());
  private static final Layer FROM_STATE = new Layer(FILE.gatesFromState());
  private static final Parameters DECODER = FILE.decoder();

  private final short[] samples = new short[HOP * (FRAMES + 1)];
  private final float[] transform = new float[2 * BINS];
  private final float[] gates = new float[4 * WIDE];

  /// The encoder's input and each layer's output, by frame and then channel.
  private final float[][][] rows = {
    new float[FRAMES][BINS],
    new float[FRAMES][WIDE],
    new float[2][NARROW],
    new float[1][NARROW],
    new float[1][WIDE]
  };

  /// Weights by input and then output, so that the compiler can vectorise the inner loop.
  private static final class Layer {
    final float[][] weights;
    final float[] bias;

    Layer(Parameters layer) {
      float[] byOutput = layer.weights();
      bias = layer.bias();
      weights = new float[byOutput.length / bias.length][bias.length];
      for (int i = 0; i < byOutput.length; i++) {
        weights[i % weights.length][i / weights.length] = byOutput[i];
      }
    }

    void add(int input, float value, float[] sums) {
      if (value != 0) {
        float[] row = weights[input];
        for (int i = 0; i < row.length; i++) {
          sums[i] += value * row[i];
        }
      }
    }
  }

  @Override
  public State newState() {
    return new SileroState();
  }

  @Override
  public void score(State[] states, short[][] windows, int count, float[] probabilities) {
    for (int i = 0; i < count; i++) {
      var state = (SileroState) states[i];
      analyse(state, windows[i]);
      for (int layer = 0; layer < ENCODER.length; layer++) {
        convolve(ENCODER[layer], STRIDES[layer], rows[layer], rows[layer + 1]);
      }
      probabilities[i] = decide(rows[ENCODER.length][0], state);
    }
  }

  /// Writes the magnitudes of a window's overlapping frames, and moves its context on.
  private void analyse(SileroState state, short[] window) {
    state.pad(window, samples);
    for (int frame = 0; frame < FRAMES; frame++) {
      Arrays.fill(transform, 0);
      for (int i = 0; i < 2 * HOP; i++) {
        FOURIER.add(i, samples[frame * HOP + i] / 32_768f, transform);
      }
      for (int bin = 0; bin < BINS; bin++) {
        float real = transform[bin];
        float imaginary = transform[BINS + bin];
        rows[0][frame][bin] = (float) Math.sqrt(real * real + imaginary * imaginary);
      }
    }
  }

  /// Three taps over frames, with a frame of padding at each end.
  private static void convolve(Layer layer, int stride, float[][] in, float[][] out) {
    for (int frame = 0; frame < out.length; frame++) {
      float[] sums = out[frame];
      Arrays.fill(sums, 0);
      int first = frame * stride - 1;
      for (int source = Math.max(first, 0); source < Math.min(first + 3, in.length); source++) {
        for (int channel = 0; channel < in[source].length; channel++) {
          layer.add(3 * channel + source - first, in[source][channel], sums);
        }
      }
      // The bias is last, because a sum that began with a large one would round quiet speech away.
      for (int i = 0; i < sums.length; i++) {
        sums[i] = Math.max(sums[i] + layer.bias[i], 0);
      }
    }
  }

  /// Steps the LSTM (gates: input, forget, candidate, output), and returns the speech probability.
  private float decide(float[] encoded, SileroState state) {
    for (int i = 0; i < gates.length; i++) {
      gates[i] = FROM_ENCODER.bias[i] + FROM_STATE.bias[i];
    }
    for (int i = 0; i < WIDE; i++) {
      FROM_ENCODER.add(i, encoded[i], gates);
      FROM_STATE.add(i, state.output[i], gates);
    }
    float sum = DECODER.bias()[0];
    for (int i = 0; i < WIDE; i++) {
      state.cell[i] =
          sigmoid(gates[WIDE + i]) * state.cell[i] + sigmoid(gates[i]) * tanh(gates[2 * WIDE + i]);
      state.output[i] = sigmoid(gates[3 * WIDE + i]) * tanh(state.cell[i]);
      sum += Math.max(state.output[i], 0) * DECODER.weights()[i];
    }
    return sigmoid(sum);
  }

  /// By way of tanh, for the reason that [Lstm] gives.
  private static float sigmoid(float x) {
    return (1 + tanh(x / 2)) / 2;
  }

  private static float tanh(float x) {
    return (float) (1 - 2 / (Math.exp(2.0 * x) + 1));
  }

  @Override
  public void close() {}
}
