package dev.antiphon.internal.xiaozhi;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.socket.Refusal;
import java.io.IOException;
import java.util.Map;

/// The dialect's one mapper.
final class Json {
  /// Clients choose the names, which must not pile up in a table that all share.
  private static final ObjectMapper MAPPER =
      new ObjectMapper(
          JsonFactory.builder().disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES).build());

  private Json() {}

  static JsonNode parse(byte[] utf8, int offset, int length) throws IOException {
    return MAPPER.readTree(utf8, offset, length);
  }

  static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  static Refusal refusal(int status, String message) {
    return refusal(status, message, Map.of());
  }

  static Refusal refusal(int status, String message, Map<String, String> headers) {
    return new Refusal(
        status, object().set("error", object().put("message", message)).toString(), headers);
  }
}
