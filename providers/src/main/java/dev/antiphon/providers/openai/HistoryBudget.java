package dev.antiphon.providers.openai;

import dev.antiphon.agent.Message;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;

/// Fits a history into a number of characters.
///
/// System messages and the last question stay whatever they take. The tool calls since that
/// question stay too, with their results cut. Earlier messages get the rest, newest first.
final class HistoryBudget {
  /// Nothing is cut to less.
  private static final int MIN_CHARS = 200;

  private static final int MAX_CURRENT_CALLS = 32;
  private static final int NOTE_CHARS = 50;

  private final List<Message> messages;
  private final TreeMap<Integer, Message> kept = new TreeMap<>();
  private long room;

  private HistoryBudget(List<Message> messages, long room) {
    this.messages = messages;
    this.room = room;
  }

  static List<Message> fit(List<Message> messages, long maxChars, long maxQuestionChars) {
    if (length(messages) <= maxChars) {
      return messages;
    }
    var budget = new HistoryBudget(messages, maxChars);
    budget.keepCurrentTools(budget.keepEssentials(maxQuestionChars));
    budget.keepEarlier();
    return budget.result();
  }

  static long length(List<Message> messages) {
    return messages.stream().mapToLong(HistoryBudget::length).sum();
  }

  /// Returns the index of the last question, or -1.
  private int keepEssentials(long maxQuestionChars) {
    int question = -1;
    for (int i = messages.size() - 1; i >= 0; i--) {
      if (messages.get(i) instanceof Message.Guidance) {
        keep(i, messages.get(i));
      } else if (question < 0 && messages.get(i) instanceof Message.User) {
        question = i;
        keep(i, cut(messages.get(i), maxQuestionChars));
      }
    }
    return question;
  }

  /// The results share the room evenly, but leave up to a quarter of it for earlier messages.
  private void keepCurrentTools(int question) {
    var results = new ArrayList<Integer>();
    long earlier = 0;
    for (int i = messages.size() - 1; i >= 0; i--) {
      Message message = messages.get(i);
      if (i > question
          && message instanceof Message.ToolResult
          && results.size() < MAX_CURRENT_CALLS) {
        results.add(i);
        int call = callOf(i);
        if (call >= 0) {
          keep(call, messages.get(call));
        }
      } else if (!kept.containsKey(i)) {
        earlier += length(message);
      }
    }
    long reserved = Math.min(earlier, Math.max(0, room / 4));
    results.sort(Comparator.comparingInt(i -> length(messages.get(i))));
    for (int done = 0; done < results.size(); done++) {
      int i = results.get(done);
      keep(i, cut(messages.get(i), (room - reserved) / (results.size() - done)));
    }
  }

  /// One long message takes at most half of the room, so that those before it stay too.
  private void keepEarlier() {
    for (int i = messages.size() - 1; i >= 0; i--) {
      if (kept.containsKey(i) || messages.get(i) instanceof Message.ToolCall) {
        continue;
      }
      Message message = messages.get(i);
      if (length(message) > room / 2 && length(message) > 10 * MIN_CHARS) {
        message = cut(message, room / 2);
      }
      int call = callOf(i);
      if (length(message) + (call < 0 ? 0 : length(messages.get(call))) > room) {
        return;
      }
      keep(i, message);
      if (call >= 0) {
        keep(call, messages.get(call));
      }
    }
  }

  private List<Message> result() {
    var result = new ArrayList<>(kept.values());
    int position = 0;
    for (var entry : kept.entrySet()) {
      if (!(entry.getValue() instanceof Message.Guidance)) {
        if (entry.getKey() > position && !(entry.getValue() instanceof Message.User)) {
          // Or the model would be told that the call began here.
          result.add(
              position, new Message.User(ChatMessages.note("Earlier messages are left out.")));
        }
        break;
      }
      position++;
    }
    return result;
  }

  private void keep(int index, Message message) {
    kept.put(index, message);
    room -= length(message);
  }

  /// The index of the call, if the message at this index is a tool's result; or -1.
  private int callOf(int index) {
    if (messages.get(index) instanceof Message.ToolResult result) {
      for (int i = index - 1; i >= 0; i--) {
        if (messages.get(i) instanceof Message.ToolCall call && call.id().equals(result.callId())) {
          return i;
        }
      }
    }
    return -1;
  }

  private static Message cut(Message message, long maxChars) {
    if (length(message) <= Math.max(maxChars, MIN_CHARS)) {
      return message;
    }
    int chars = (int) Math.max(maxChars, MIN_CHARS);
    return switch (message) {
      case Message.User(String text) -> new Message.User(cut(text, chars));
      case Message.Assistant(String text, boolean interrupted) ->
          new Message.Assistant(cut(text, chars), interrupted);
      case Message.ToolResult(String id, String output) ->
          new Message.ToolResult(id, cut(output, chars));
      default -> message;
    };
  }

  /// Keeps the end too, where a question or a total often stands.
  private static String cut(String text, int chars) {
    int tail = (chars - NOTE_CHARS) / 4;
    int from = chars - NOTE_CHARS - tail;
    int to = text.length() - tail;
    from -= Character.isLowSurrogate(text.charAt(from)) ? 1 : 0;
    to += Character.isLowSurrogate(text.charAt(to)) ? 1 : 0;
    return text.substring(0, from)
        + ("\n[Cut: " + (to - from) + " characters are left out.]\n")
        + text.substring(to);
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
