package dev.antiphon.providers.internal.acoustic;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/// Reads layers from the ONNX file in the jar. Its exporter left quantisers and most matrices
/// without useful names, so those are taken in the graph's order.
final class GraphReader {
  private static final String RESOURCE = "smart-turn-v3.2-cpu.onnx";
  private static final int RESOURCE_BYTES = 8_679_182;

  // Field numbers of onnx.proto.
  static final int MODEL_GRAPH = 7;
  static final int GRAPH_INITIALIZER = 5;
  static final int TENSOR_NAME = 8;
  static final int TENSOR_RAW_DATA = 9;
  private static final int GRAPH_NODE = 1;
  private static final int NODE_INPUT = 1;
  private static final int NODE_OUTPUT = 2;
  private static final int NODE_OPERATOR = 4;
  private static final int TENSOR_FLOAT_DATA = 4;
  private static final int TENSOR_INT_DATA = 5;

  private final Kernel kernel;
  private final Map<String, ByteBuffer> tensors = new HashMap<>();
  private final Queue<Quantizer> quantizers = new ArrayDeque<>();

  /// For each MatMul with weights, the names of those and of their scales.
  private final Queue<List<String>> matMuls = new ArrayDeque<>();

  GraphReader(Kernel kernel) {
    this.kernel = kernel;
    ByteBuffer graph = fields(ByteBuffer.wrap(bytes()), MODEL_GRAPH).getFirst();
    for (ByteBuffer tensor : fields(graph, GRAPH_INITIALIZER)) {
      tensors.put(strings(tensor, TENSOR_NAME).getFirst(), tensor);
    }
    var weights = new HashMap<String, List<String>>();
    for (ByteBuffer node : fields(graph, GRAPH_NODE)) {
      List<String> inputs = strings(node, NODE_INPUT);
      String operator = strings(node, NODE_OPERATOR).getFirst();
      if (operator.equals("QuantizeLinear")) {
        quantizers.add(new Quantizer(floats(inputs.get(1))[0], zeroPoint(inputs.get(2))));
      } else if (operator.equals("DequantizeLinear") && tensors.containsKey(inputs.getFirst())) {
        weights.put(strings(node, NODE_OUTPUT).getFirst(), inputs);
      } else if (operator.equals("MatMul") && weights.containsKey(inputs.get(1))) {
        matMuls.add(weights.get(inputs.get(1)));
      }
    }
  }

  static byte[] bytes() {
    try (var file = requireNonNull(GraphReader.class.getResourceAsStream(RESOURCE), RESOURCE)) {
      byte[] bytes = new byte[RESOURCE_BYTES]; // Reading to the end would take twice the heap.
      new DataInputStream(file).readFully(bytes);
      return bytes;
    } catch (IOException e) {
      throw new UncheckedIOException(RESOURCE + " did not load", e);
    }
  }

  Quantizer nextQuantizer() {
    return quantizers.remove();
  }

  /// The next MatMul, with the quantiser that follows it.
  ///
  /// @param layer whose bias is added after that, if any
  Linear nextMatMul(Quantizer input, @Nullable String layer) {
    List<String> names = matMuls.remove();
    ByteBuffer weights = data(names.get(0), TENSOR_RAW_DATA);
    float[] scales = floats(names.get(1));
    int outputs = scales.length;
    Matrix matrix = kernel.newMatrix(weights.remaining() / outputs, outputs);
    for (int in = 0; in < matrix.inputs; in++) {
      for (int out = 0; out < outputs; out++) {
        matrix.set(in, out, weights.get());
      }
    }
    float[] bias = layer == null ? new float[outputs] : floats(layer + ".bias");
    return linear(input, matrix, scales, new int[outputs], bias);
  }

  /// A Conv or Gemm, with the quantiser that follows it. Its inputs are by tap, then channel.
  Linear nextBiased(Quantizer input, String layer, int taps) {
    ByteBuffer weights = data(layer + ".weight_quantized", TENSOR_RAW_DATA);
    float[] scales = floats(layer + ".weight_scale");
    int outputs = scales.length;
    Matrix matrix = kernel.newMatrix(weights.remaining() / outputs, outputs);
    int channels = matrix.inputs / taps;
    for (int out = 0; out < outputs; out++) {
      for (int i = 0; i < matrix.inputs; i++) {
        matrix.set(i % taps * channels + i / taps, out, weights.get());
      }
    }
    int[] bias = new int[outputs];
    data(layer + ".bias_quantized", TENSOR_RAW_DATA).asIntBuffer().get(bias);
    return linear(input, matrix, scales, bias, new float[outputs]);
  }

  private Linear linear(Quantizer input, Matrix matrix, float[] scales, int[] pre, float[] post) {
    Quantizer output = nextQuantizer();
    for (int i = 0; i < scales.length; i++) {
      scales[i] *= input.scale() / output.scale();
    }
    return new Linear(matrix, scales, pre, output, post);
  }

  LayerNorm norm(String layer) {
    return new LayerNorm(floats(layer + ".weight"), floats(layer + ".bias"));
  }

  float[] floats(String name) {
    ByteBuffer data = data(name, TENSOR_FLOAT_DATA);
    float[] values = new float[data.remaining() / Float.BYTES];
    data.asFloatBuffer().get(values);
    return values;
  }

  /// It is a varint of one byte or two.
  private int zeroPoint(String name) {
    ByteBuffer data = data(name, TENSOR_INT_DATA);
    int low = data.get();
    return low >= 0 ? low : (low & 0x7f) | data.get() << 7;
  }

  /// A tensor's values: in the given field, or else raw.
  private ByteBuffer data(String name, int field) {
    ByteBuffer tensor = requireNonNull(tensors.get(name), name);
    List<ByteBuffer> found = fields(tensor, field);
    return (found.isEmpty() ? fields(tensor, TENSOR_RAW_DATA) : found)
        .getFirst()
        .order(LITTLE_ENDIAN);
  }

  private static List<String> strings(ByteBuffer message, int number) {
    return fields(message, number).stream().map(bytes -> UTF_8.decode(bytes).toString()).toList();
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
