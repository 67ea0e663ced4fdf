package dev.antiphon.providers.internal.vad;

import static java.util.Objects.requireNonNull;

import dev.antiphon.providers.internal.onnx.OnnxGraph;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/// The Silero model that ships in the jar: its ONNX file, its layers' sizes and their parameters.
public final class SileroFile {
  /// A window is cut into frames that are two hops long, each with a spectrum of this many bins.
  static final int FRAMES = 4;

  static final int HOP = 128;
  static final int BINS = 129;

  /// Channels of the outer encoder layers and the LSTM, and of the two inner layers.
  static final int WIDE = 128;

  static final int NARROW = 64;

  private static final String RESOURCE = "silero_vad_16k_op15.onnx";

  private final OnnxGraph graph = new OnnxGraph(bytes());

  /// The weights are by output, then input and tap.
  @SuppressWarnings("ArrayRecordComponent") // Each caller gets its own copy.
  record Parameters(float[] weights, float[] bias) {}

  public static byte[] bytes() {
    try (InputStream file = requireNonNull(SileroFile.class.getResourceAsStream(RESOURCE))) {
      return file.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException("The voice activity model did not load", e);
    }
  }

  SileroFile() {}

  float[] fourierBasis() {
    return tensor("stft.forward_basis_buffer");
  }

  Parameters encoder(int layer) {
    return parameters("encoder." + layer + ".reparam_conv.%s");
  }

  Parameters gatesFromEncoder() {
    return parameters("decoder.rnn.%s_ih");
  }

  Parameters gatesFromState() {
    return parameters("decoder.rnn.%s_hh");
  }

  Parameters decoder() {
    return parameters("decoder.decoder.2.%s");
  }

  private Parameters parameters(String name) {
    return new Parameters(tensor(name.replace("%s", "weight")), tensor(name.replace("%s", "bias")));
  }

  /// A tensor's values, with the last dimension running fastest.
  private float[] tensor(String name) {
    return graph.floats("model." + name);
  }
}
