package dev.antiphon.providers.internal.session;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;

/// When a language model that says nothing and calls no tool has failed.
public final class EmptyAnswer {
  public static final String CODE = "empty_answer";

  private EmptyAnswer() {}

  /// It may have nothing to add to a tool's result, if it spoke before it called the tool.
  public static boolean isFailure(Prompt prompt) {
    return prompt.messages().reversed().stream()
        .takeWhile(message -> !(message instanceof Message.User))
        .noneMatch(Message.Assistant.class::isInstance);
  }

  public static Failure of(String model) {
    return Failure.of(Failure.Kind.EMPTY, CODE, model + " sent an empty answer");
  }
}
