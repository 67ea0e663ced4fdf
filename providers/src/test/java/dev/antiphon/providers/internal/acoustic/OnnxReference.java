package dev.antiphon.providers.internal.acoustic;

import static dev.antiphon.providers.internal.acoustic.Network.TOKENS;
import static dev.antiphon.providers.internal.acoustic.Network.WIDTH;
import static dev.antiphon.providers.internal.onnx.OnnxGraph.GRAPH_INITIALIZER;
import static dev.antiphon.providers.internal.onnx.OnnxGraph.MODEL_GRAPH;
import static dev.antiphon.providers.internal.onnx.OnnxGraph.TENSOR_NAME;
import static dev.antiphon.providers.internal.onnx.OnnxGraph.TENSOR_RAW_DATA;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;

/// The model's own graph, shortened to our window, on ONNX Runtime.
final class OnnxReference implements AutoCloseable {
  private static final int GRAPH_INPUT = 11;
  private static final int GRAPH_VALUE_INFO = 13;
  private static final int TENSOR_DIMS = 1;

  private final OrtEnvironment environment = OrtEnvironment.getEnvironment();
  private final OrtSession session;

  OnnxReference() throws IOException, OrtException {
    try (var options = new OrtSession.SessionOptions()) {
      options.setIntraOpNumThreads(1);
      // Optimised, its scores stray from the graph's own arithmetic by 0.1 on average.
      options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.NO_OPT);
      session = environment.createSession(shortened(), options);
    }
  }

  /// @param features by frame, then band
  double score(float[][] features) throws OrtException {
    float[][][] input = new float[1][LogMel.BANDS][LogMel.FRAMES];
    for (int frame = 0; frame < LogMel.FRAMES; frame++) {
      for (int band = 0; band < LogMel.BANDS; band++) {
        input[0][band][frame] = features[frame][band];
      }
    }
    try (var tensor = OnnxTensor.createTensor(environment, input);
        var result = session.run(Map.of("input_features", tensor))) {
      return ((OnnxTensor) result.get(0)).getFloatBuffer().get();
    }
  }

  @Override
  public void close() throws OrtException {
    session.close();
  }

  private static byte[] shortened() throws IOException {
    var model = UnknownFieldSet.parseFrom(GraphReader.bytes());
    var graph = UnknownFieldSet.parseFrom(all(model, MODEL_GRAPH).getFirst());
    var tensors = Field.newBuilder();
    for (ByteString tensor : all(graph, GRAPH_INITIALIZER)) {
      tensors.addLengthDelimited(shortened(UnknownFieldSet.parseFrom(tensor)).toByteString());
    }
    // A ValueInfoProto with a name, and the type "tensor of floats" with no shape.
    var input = ByteString.copyFromUtf8("\n\016input_features\022\004\n\002\010\001");
    var changed =
        graph.toBuilder()
            .clearField(GRAPH_VALUE_INFO)
            .addField(GRAPH_INITIALIZER, tensors.build())
            .addField(GRAPH_INPUT, field(input))
            .build();
    return model.toBuilder()
        .addField(MODEL_GRAPH, field(changed.toByteString()))
        .build()
        .toByteArray();
  }

  private static UnknownFieldSet shortened(UnknownFieldSet tensor) {
    var changed = tensor.toBuilder();
    String name = all(tensor, TENSOR_NAME).getFirst().toStringUtf8();
    if (name.equals("val_21")) {
      var tokens = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(TOKENS);
      changed.addField(TENSOR_RAW_DATA, field(ByteString.copyFrom(tokens.array())));
    } else if (name.equals("inner.encoder.embed_positions.weight")) {
      ByteString rows = all(tensor, TENSOR_RAW_DATA).getFirst();
      changed
          .addField(TENSOR_DIMS, Field.newBuilder().addVarint(TOKENS).addVarint(WIDTH).build())
          .addField(
              TENSOR_RAW_DATA, field(rows.substring(rows.size() - TOKENS * WIDTH * Float.BYTES)));
    }
    return changed.build();
  }

  private static List<ByteString> all(UnknownFieldSet message, int field) {
    return message.getField(field).getLengthDelimitedList();
  }

  private static Field field(ByteString value) {
    return Field.newBuilder().addLengthDelimited(value).build();
  }
}
