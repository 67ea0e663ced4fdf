package dev.antiphon.providers.openai;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;

/// A prompt's history, in the shape that the strictest chat templates demand: one system message,
/// then user and assistant by turns, from a user's message to a user's or a tool's.
final class ChatMessages {
  private static final String SYSTEM = "system";
  private static final String USER = "user";
  private static final String ASSISTANT = "assistant";
  private static final String TOOL = "tool";
  private static final String CUT_OFF = "…";

  private final ArrayNode messages = Json.object().arrayNode();
  private ObjectNode last = Json.object();

  /// The role of `last`. Before there is any message, it is the system's turn.
  private String role = SYSTEM;

  private ChatMessages() {}

  static ArrayNode of(Prompt prompt) {
    var history = new ChatMessages();
    history.say(SYSTEM, prompt.instructions());
    prompt.messages().forEach(history::add);
    if (history.role.equals(SYSTEM) || history.role.equals(ASSISTANT)) {
      history.standInForUser();
    }
    return history.messages;
  }

  private void add(Message message) {
    switch (message) {
      case Message.User(String text) -> say(USER, text);
      case Message.Assistant(String text, boolean interrupted) ->
          say(ASSISTANT, interrupted ? text.stripTrailing() + CUT_OFF : text);
      case Message.Guidance(String text) -> {
        // In place, it keeps its meaning and leaves the server's cached prefix valid.
        boolean leading = role.equals(SYSTEM);
        say(leading ? SYSTEM : USER, leading ? text : note(text));
      }
      case Message.ToolCall(String id, String name, String arguments) -> {
        turnTo(ASSISTANT);
        last.withArrayProperty("tool_calls")
            .addObject()
            .put("id", id)
            .put("type", "function")
            .putObject("function")
            .put("name", name)
            // Servers parse past arguments, and one bad entry would fail every later turn.
            .put("arguments", Json.parse(arguments).isObject() ? arguments : "{}");
      }
      case Message.ToolResult(String callId, String output) ->
          open(TOOL).put("tool_call_id", callId).put("content", output);
      default -> throw new IllegalArgumentException("Not a chat message: " + message.getClass());
    }
  }

  private void say(String speaker, String text) {
    if (!text.isBlank()) {
      turnTo(speaker);
      String before = Json.text(last, "content");
      last.put("content", before.isEmpty() ? text : before + "\n" + text);
    }
  }

  private void turnTo(String speaker) {
    if (speaker.equals(ASSISTANT) && role.equals(SYSTEM)) {
      standInForUser();
    } else if (speaker.equals(USER) && role.equals(TOOL)) {
      say(ASSISTANT, CUT_OFF); // The caller spoke before the result was told.
    }
    if (messages.isEmpty() || !speaker.equals(role)) {
      open(speaker);
    }
  }

  private void standInForUser() {
    say(USER, note(role.equals(SYSTEM) ? "The call has begun." : "Go on."));
  }

  private ObjectNode open(String speaker) {
    role = speaker;
    last = messages.addObject().put("role", speaker);
    return last;
  }

  private static String note(String text) {
    return "[System: " + text + "]";
  }
}
