package dev.antiphon.providers.internal.vad;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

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

  // Field numbers of onnx.proto.
  private static final int MODEL_GRAPH = 7;
  private static final int GRAPH_INITIALIZER = 5;
  private static final int TENSOR_NAME = 8;
  private static final int TENSOR_RAW_DATA = 9;

  private final Map<String, ByteBuffer> tensors = new HashMap<>();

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

  SileroFile() {
    ByteBuffer graph = fields(ByteBuffer.wrap(bytes()), MODEL_GRAPH).getFirst();
    for (ByteBuffer tensor : fields(graph, GRAPH_INITIALIZER)) {
      tensors.put(
          UTF_8.decode(fields(tensor, TENSOR_NAME).getFirst()).toString(),
          fields(tensor, TENSOR_RAW_DATA).getFirst());
    }
  }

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
    ByteBuffer raw = requireNonNull(tensors.get("model." + name), name);
    float[] values = new float[raw.remaining() / Float.BYTES];
    raw.order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(values);
    return values;
  }

  private static List<ByteBuffer> fields(ByteBuffer message, int number) {
    var found = new ArrayList<ByteBuffer>();
    var in = CodedInputStream.newInstance(message);
    in.enableAliasing(true);
    try {
      for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
        if (WireFormat.getTagFieldNumber(tag) == number) {
          found.add(in.readByteBuffer());
        } else {
          in.skipField(tag);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(RESOURCE + " is damaged", e);
    }
    return found;
  }
}
