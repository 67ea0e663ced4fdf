package dev.antiphon.internal.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.socket.Refusal;
import java.io.IOException;
import java.util.Map;

/// The dialects' one mapper, and the refusal of those whose protocol prescribes none.
public final class WireJson {
  public static final ObjectMapper MAPPER =
      new ObjectMapper(
          JsonFactory.builder()
              // Clients choose the names, which must not pile up in a table that all share.
              .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
              // Each socket has a limit of its own on a whole message.
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());

  public static final Map<String, String> RETRY_SOON = Map.of("Retry-After", "1");

  private WireJson() {}

  public static JsonNode parse(byte[] utf8, int offset, int length) throws IOException {
    return MAPPER.readTree(utf8, offset, length);
  }

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static Refusal refusal(NoRoom noRoom) {
    return refusal(noRoom.status(), noRoom.forClient(), RETRY_SOON);
  }

  public static Refusal refusal(int status, String message) {
    return refusal(status, message, Map.of());
  }

  public static Refusal refusal(int status, String message, Map<String, String> headers) {
    return new Refusal(
        status, object().set("error", object().put("message", message)).toString(), headers);
  }
}
