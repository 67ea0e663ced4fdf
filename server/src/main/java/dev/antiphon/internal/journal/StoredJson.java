package dev.antiphon.internal.journal;

import static dev.antiphon.internal.dialect.wire.WireJson.MAPPER;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// JSON as the tables hold it. Any Java string gives text that both databases and strict JSON
/// readers accept: NUL is escaped, and half a surrogate pair becomes U+FFFD.
final class StoredJson {
  static final int MAX_RECORD_BYTES = 4 << 20;
  static final int MAX_METADATA_BYTES = 64 << 10;

  private static final Pattern LONE_SURROGATE = Pattern.compile("[\\ud800-\\udfff]");

  private StoredJson() {}

  /// Null if it is too large or too deep to store.
  static @Nullable String ofRecord(JsonNode data) {
    return write(data, MAX_RECORD_BYTES);
  }

  static String ofMetadata(Map<String, String> metadata) {
    String json = metadata.isEmpty() ? null : write(metadata, MAX_METADATA_BYTES);
    return json == null ? "{}" : json;
  }

  private static @Nullable String write(Object value, int maxBytes) {
    try {
      String json = wellFormed(MAPPER.writeValueAsString(value));
      boolean fits = 3L * json.length() <= maxBytes || json.getBytes(UTF_8).length <= maxBytes;
      return fits ? json : null;
    } catch (JsonProcessingException _) {
      return null;
    }
  }

  /// Looks before it uses the pattern, which takes many times as long.
  private static String wellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
        return LONE_SURROGATE.matcher(text).replaceAll("\uFFFD");
      }
    }
    return text;
  }

  static JsonNode read(String json) {
    try {
      return MAPPER.readTree(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Map<String, String> readMetadata(String json) {
    var metadata = new LinkedHashMap<String, String>();
    read(json).forEachEntry((name, value) -> metadata.put(name, value.asText()));
    return metadata;
  }
}
