package dev.antiphon.internal.dialect.realtime;

import dev.antiphon.internal.call.CallMetadata;
import java.util.HashMap;
import java.util.Map;

/// The protocol's limits on the pairs that a client attaches to a call or a response.
final class MetadataJson {
  private static final int MAX_PAIRS = 16;
  private static final int MAX_KEY_CHARACTERS = 64;
  private static final int MAX_VALUE_CHARACTERS = 512;

  private MetadataJson() {}

  static Map<String, String> read(EventFields parent, String name) {
    EventFields given = parent.object(name);
    var pairs = new HashMap<String, String>();
    given.names().forEach(key -> pairs.put(key, given.text(key)));
    return checked(pairs, parent.path(name));
  }

  static Map<String, String> ofCall(Map<String, String> pairs) {
    if (pairs.keySet().stream().anyMatch(CallMetadata::isReserved)) {
      String why = "keys that begin with '" + CallMetadata.RESERVED_PREFIX + "' are the server's";
      throw BadEvent.invalid("metadata", why);
    }
    return checked(pairs, "metadata");
  }

  private static Map<String, String> checked(Map<String, String> pairs, String param) {
    if (pairs.size() > MAX_PAIRS) {
      throw BadEvent.invalid(
          param, "at most " + MAX_PAIRS + " pairs are allowed, got " + pairs.size());
    }
    pairs.forEach(
        (key, value) -> {
          if (key.isEmpty() || characters(key) > MAX_KEY_CHARACTERS) {
            throw BadEvent.invalid(param, "a key has 1 to " + MAX_KEY_CHARACTERS + " characters");
          }
          if (characters(value) > MAX_VALUE_CHARACTERS) {
            throw BadEvent.invalid(
                param,
                "the value of '" + key + "' is over " + MAX_VALUE_CHARACTERS + " characters");
          }
        });
    return Map.copyOf(pairs);
  }

  private static int characters(String text) {
    return text.codePointCount(0, text.length());
  }
}
