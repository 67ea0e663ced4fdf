package dev.antiphon.providers.internal.doubao;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.http.Mappers;
import java.io.IOException;
import java.io.UncheckedIOException;

/// The services' JSON, in which every field may be missing.
public final class DoubaoJson {
  private static final ObjectMapper MAPPER = Mappers.create();

  private DoubaoJson() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  /// The value, or a missing node if it is malformed.
  public static JsonNode parse(byte[] utf8) {
    try {
      return MAPPER.readTree(utf8);
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }

  /// The value, or a missing node if it is malformed.
  public static JsonNode parse(String text) {
    try {
      return MAPPER.readTree(text);
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }

  public static byte[] bytes(JsonNode value) {
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
