package dev.antiphon.internal.dialect.realtime;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.dialect.wire.WireJson;
import java.io.UncheckedIOException;
import java.util.Locale;

/// Shorthands for writing events.
final class Json {
  private Json() {}

  static ObjectNode object() {
    return WireJson.object();
  }

  static byte[] bytes(JsonNode node) {
    try {
      return WireJson.MAPPER.writeValueAsBytes(node);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /// A constant as the protocol spells it.
  static String name(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
