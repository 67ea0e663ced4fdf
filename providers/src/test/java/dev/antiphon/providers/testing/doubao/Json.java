package dev.antiphon.providers.testing.doubao;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;

/// Reads a client's JSON strictly, and builds the server's.
final class Json {
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

  private Json() {}

  static ObjectNode parse(byte[] bytes) {
    try {
      if (MAPPER.readTree(bytes) instanceof ObjectNode object) {
        return object;
      }
      throw new Refused(Refused.BAD_REQUEST, "payload unmarshal: not a JSON object");
    } catch (IOException e) {
      throw new Refused(Refused.BAD_REQUEST, "payload unmarshal: " + e.getMessage());
    }
  }

  /// An object from names and values in turn.
  static ObjectNode of(Object... pairs) {
    ObjectNode object = MAPPER.createObjectNode();
    for (int i = 0; i < pairs.length; i += 2) {
      String name = (String) pairs[i];
      switch (pairs[i + 1]) {
        case null -> object.putNull(name);
        case String text -> object.put(name, text);
        case Integer number -> object.put(name, number);
        case byte[] bytes -> object.put(name, bytes);
        case JsonNode node -> object.set(name, node);
        case Object other -> object.set(name, MAPPER.valueToTree(other));
      }
    }
    return object;
  }
}
