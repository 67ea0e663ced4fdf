package dev.antiphon.internal.call;

import org.jspecify.annotations.Nullable;

/// One entry of a conversation, as a client sees it.
public sealed interface Item {

  String id();

  /// Who a message is from.
  enum Role {
    SYSTEM,
    USER,
    ASSISTANT
  }

  /// How far a message got.
  enum Status {
    IN_PROGRESS,
    COMPLETED,
    INCOMPLETE
  }

  /// Text, or the transcript of speech. The text is null until a transcript is known.
  record Message(String id, Role role, boolean spoken, @Nullable String text, Status status)
      implements Item {}

  /// A request for a tool.
  record FunctionCall(String id, String callId, String name, String arguments) implements Item {}

  /// A tool's result.
  record FunctionOutput(String id, String callId, String output) implements Item {}
}
