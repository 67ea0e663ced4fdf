package dev.antiphon.providers.internal.onnx;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// The nodes and the stored tensors of an ONNX file that ships in the jar.
public final class OnnxGraph {
  // Field numbers of onnx.proto.
  public static final int MODEL_GRAPH = 7;
  private static final int GRAPH_NODE = 1;
  public static final int GRAPH_INITIALIZER = 5;
  private static final int NODE_INPUT = 1;
  private static final int NODE_OUTPUT = 2;
  private static final int NODE_OPERATOR = 4;
  private static final int TENSOR_FLOAT_DATA = 4;
  private static final int TENSOR_INT_DATA = 5;
  public static final int TENSOR_NAME = 8;
  public static final int TENSOR_RAW_DATA = 9;

  public record Node(String operator, List<String> inputs, List<String> outputs) {}

  private final ByteBuffer graph;
  private final Map<String, ByteBuffer> tensors = new HashMap<>();

  /// It keeps the array, and copies nothing.
  public OnnxGraph(byte[] file) {
    graph = fields(ByteBuffer.wrap(file), MODEL_GRAPH).getFirst();
    for (ByteBuffer tensor : fields(graph, GRAPH_INITIALIZER)) {
      tensors.put(strings(tensor, TENSOR_NAME).getFirst(), tensor);
    }
  }

  public List<Node> nodes() {
    return fields(graph, GRAPH_NODE).stream()
        .map(
            node ->
                new Node(
                    strings(node, NODE_OPERATOR).getFirst(),
                    strings(node, NODE_INPUT),
                    strings(node, NODE_OUTPUT)))
        .toList();
  }

  public boolean hasTensor(String name) {
    return tensors.containsKey(name);
  }

  public ByteBuffer raw(String name) {
    return data(name, TENSOR_RAW_DATA);
  }

  /// The last dimension runs fastest.
  public float[] floats(String name) {
    ByteBuffer data = data(name, TENSOR_FLOAT_DATA);
    float[] values = new float[data.remaining() / Float.BYTES];
    data.asFloatBuffer().get(values);
    return values;
  }

  /// A tensor of one unsigned byte, which is stored as a varint.
  public int unsignedByte(String name) {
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
      throw new UncheckedIOException("A model in the jar is damaged", e);
    }
    return found;
  }
}
