package dev.antiphon.providers.internal.http;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;

/// JSON from servers that differ on what they leave out.
public final class Json {
  /// By default Jackson makes 16 KB of buffers for each thread, and so for each request.
  private static final ObjectMapper MAPPER =
      new ObjectMapper(
              JsonFactory.builder().recyclerPool(JsonRecyclerPools.sharedBoundedPool()).build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private static final ObjectReader READER = MAPPER.reader();

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  /// The value, or a missing node if it is malformed. The parser's own message is dropped, because
  /// it quotes the text.
  public static JsonNode parse(String text) {
    return parse(READER, text);
  }

  /// The same, for UTF-8.
  public static JsonNode parse(byte[] utf8) {
    try {
      return READER.readTree(utf8);
    } catch (IOException _) {
      return MissingNode.getInstance();
    }
  }

  /// The same, and a field that is given twice is malformed too.
  public static JsonNode parseStrictly(String text) {
    return parse(READER.with(StreamReadFeature.STRICT_DUPLICATE_DETECTION), text);
  }

  private static JsonNode parse(ObjectReader reader, String text) {
    try {
      return reader.readTree(text);
    } catch (JsonProcessingException _) {
      return MissingNode.getInstance();
    }
  }

  public static byte[] bytes(JsonNode value) {
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /// A field's string, or empty if it is absent, null or of another type.
  public static String text(JsonNode object, String field) {
    JsonNode value = object.path(field);
    return value.isTextual() ? value.textValue() : "";
  }

  /// Sets each field of `changes` in the object. A null removes its field.
  public static void override(ObjectNode object, JsonNode changes) {
    for (Map.Entry<String, JsonNode> field : changes.properties()) {
      if (field.getValue().isNull()) {
        object.remove(field.getKey());
      } else {
        object.set(field.getKey(), field.getValue());
      }
    }
  }
}
