package dev.antiphon.providers.openai;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.security.SecureRandom;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/// What came with one server's tool calls, and must go back to it: signatures and reasoning.
///
/// It stays out of the history, and so away from clients, the journal and other servers. A call is
/// found by a random id that replaces the server's, because servers repeat theirs between
/// conversations.
///
/// **Threads.** Any. **When full.** The calls that no prompt has held for longest are forgotten.
final class ToolCallOrigins {
  static final int MAX_CHARS = 4 << 20;

  private static final int OVERHEAD_CHARS = 300;
  private static final String ID_CHARS =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  private static final SecureRandom RANDOM = new SecureRandom();

  /// Its JSON is never changed.
  ///
  /// @param serverId the id that the server gave, or empty
  /// @param replyId is the same for calls that came in one reply
  /// @param position its place among them
  /// @param messageFields those of that reply's message, on its first call alone
  /// @param extraContent that field of the call, or a missing node
  record Origin(
      String serverId,
      String replyId,
      int position,
      ObjectNode messageFields,
      JsonNode extraContent) {
    private int chars() {
      return OVERHEAD_CHARS + (serverId + messageFields + extraContent).length();
    }
  }

  private final LinkedHashMap<String, Origin> byId = new LinkedHashMap<>(16, 0.75f, true);
  private final int maxChars;
  private long chars;

  ToolCallOrigins(int maxChars) {
    this.maxChars = maxChars;
  }

  /// Nine letters and digits, which every server takes.
  static String newId() {
    var id = new StringBuilder();
    RANDOM.ints(9, 0, ID_CHARS.length()).forEach(i -> id.append(ID_CHARS.charAt(i)));
    return id.toString();
  }

  /// Returns the id by which the conversation is to know the call.
  synchronized String add(Origin origin) {
    String id = newId();
    byId.put(id, origin);
    chars += origin.chars();
    while (chars > maxChars) {
      chars -= byId.pollFirstEntry().getValue().chars();
    }
    return id;
  }

  synchronized @Nullable Origin find(String id) {
    return byId.get(id);
  }
}
