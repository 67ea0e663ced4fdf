package dev.antiphon.internal.assembly;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import java.util.List;

/// Keeps a long call's prompt inside a model's context, by leaving out its oldest messages.
final class HistoryBudget {
  private HistoryBudget() {}

  static Agent over(Agent model, int maxChars) {
    return (prompt, reply) ->
        model.respond(prompt.withMessages(newest(prompt.messages(), maxChars)), reply);
  }

  /// The newest message is always kept, and a tool's result never without its call.
  static List<Message> newest(List<Message> messages, int maxChars) {
    int first = messages.size();
    long chars = 0;
    for (int i = messages.size() - 1; i >= 0; i--) {
      chars += length(messages.get(i));
      if (chars > maxChars && first < messages.size()) {
        break;
      }
      first = messages.get(i) instanceof Message.ToolResult ? first : i;
    }
    return messages.subList(first, messages.size());
  }

  private static int length(Message message) {
    return switch (message) {
      case Message.Guidance(String text) -> text.length();
      case Message.User(String text) -> text.length();
      case Message.Assistant(String text, _) -> text.length();
      case Message.ToolCall call -> call.arguments().length();
      case Message.ToolResult result -> result.output().length();
      default -> 0;
    };
  }
}
