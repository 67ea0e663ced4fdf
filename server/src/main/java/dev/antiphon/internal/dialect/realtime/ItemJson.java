package dev.antiphon.internal.dialect.realtime;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.dialect.wire.WireJson;
import java.util.Objects;

/// Writes items. Fields that do not apply are left out, since some clients drop an event that has
/// them as null.
final class ItemJson {
  private ItemJson() {}

  static ObjectNode write(Item item) {
    return switch (item) {
      case Item.Message message -> {
        ObjectNode json = message(message.id(), message.role(), message.status());
        json.withArrayProperty("content").add(content(message));
        yield json;
      }
      case Item.FunctionCall call -> functionCall(call, Item.Status.COMPLETED, call.arguments());
      case Item.FunctionOutput result ->
          item(result.id(), "function_call_output", Item.Status.COMPLETED)
              .put("call_id", result.callId())
              .put("output", result.output());
    };
  }

  /// A reply before its first word.
  static ObjectNode startedMessage(String id) {
    return message(id, Item.Role.ASSISTANT, Item.Status.IN_PROGRESS);
  }

  /// A function call before its arguments.
  static ObjectNode startedCall(Item.FunctionCall call) {
    return functionCall(call, Item.Status.IN_PROGRESS, "");
  }

  private static ObjectNode message(String id, Item.Role role, Item.Status status) {
    ObjectNode json = item(id, "message", status).put("role", WireJson.name(role));
    json.putArray("content");
    return json;
  }

  private static ObjectNode content(Item.Message message) {
    boolean fromAssistant = message.role() == Item.Role.ASSISTANT;
    String text = Objects.requireNonNullElse(message.text(), "");
    ObjectNode part = WireJson.object();
    if (!message.spoken()) {
      return part.put("type", fromAssistant ? "output_text" : "input_text").put("text", text);
    }
    return fromAssistant
        ? part.put("type", "output_audio").put("transcript", text)
        : part.put("type", "input_audio").put("transcript", message.text());
  }

  private static ObjectNode functionCall(
      Item.FunctionCall call, Item.Status status, String arguments) {
    return item(call.id(), "function_call", status)
        .put("call_id", call.callId())
        .put("name", call.name())
        .put("arguments", arguments);
  }

  private static ObjectNode item(String id, String type, Item.Status status) {
    return WireJson.object()
        .put("id", id)
        .put("object", "realtime.item")
        .put("type", type)
        .put("status", WireJson.name(status));
  }
}
