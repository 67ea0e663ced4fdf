package dev.antiphon.agent;

import java.util.List;
import java.util.OptionalInt;

/// What an agent is asked to answer. Immutable.
public final class Prompt {
  private final String instructions;
  private final List<Message> messages;
  private final List<Tool.Spec> tools;
  private final ToolChoice toolChoice;
  private final OptionalInt maxOutputTokens;

  /// Whether the reply may, or must, call a tool.
  public sealed interface ToolChoice {
    /// A choice that names no tool.
    enum Mode implements ToolChoice {
      AUTO,
      NONE,
      REQUIRED
    }

    /// The reply must call this tool.
    record Named(String name) implements ToolChoice {}
  }

  private Prompt(
      String instructions,
      List<Message> messages,
      List<Tool.Spec> tools,
      ToolChoice toolChoice,
      OptionalInt maxOutputTokens) {
    this.instructions = instructions;
    this.messages = List.copyOf(messages);
    this.tools = List.copyOf(tools);
    this.toolChoice = toolChoice;
    this.maxOutputTokens = maxOutputTokens;
  }

  /// A prompt with no instructions, tools or limit.
  public static Prompt of(List<Message> messages) {
    return new Prompt("", messages, List.of(), ToolChoice.Mode.AUTO, OptionalInt.empty());
  }

  public String instructions() {
    return instructions;
  }

  /// The conversation as it was heard, oldest first. No message is empty, and each tool call is
  /// directly followed by its result.
  public List<Message> messages() {
    return messages;
  }

  /// The last thing that the caller said, or empty.
  public String userText() {
    for (Message message : messages.reversed()) {
      if (message instanceof Message.User(String text)) {
        return text;
      }
    }
    return "";
  }

  /// The agent's own tools and the client's.
  public List<Tool.Spec> tools() {
    return tools;
  }

  public ToolChoice toolChoice() {
    return toolChoice;
  }

  public OptionalInt maxOutputTokens() {
    return maxOutputTokens;
  }

  public Prompt withInstructions(String text) {
    return new Prompt(text, messages, tools, toolChoice, maxOutputTokens);
  }

  public Prompt withMessages(List<Message> history) {
    return new Prompt(instructions, history, tools, toolChoice, maxOutputTokens);
  }

  public Prompt withTools(List<Tool.Spec> offered, ToolChoice choice) {
    return new Prompt(instructions, messages, offered, choice, maxOutputTokens);
  }

  public Prompt withMaxOutputTokens(int limit) {
    return new Prompt(instructions, messages, tools, toolChoice, OptionalInt.of(limit));
  }
}
