package dev.antiphon.agent;

/// One entry of a [Prompt]'s history. Later releases may add kinds, so switch with a `default`.
public interface Message {

  /// A system message that the client added in mid-conversation.
  record Guidance(String text) implements Message {}

  /// What the caller said or typed.
  record User(String text) implements Message {}

  /// What the caller heard of a reply.
  ///
  /// @param text the sentences that were played in full
  /// @param interrupted whether more was to come
  record Assistant(String text, boolean interrupted) implements Message {}

  /// A request for a tool.
  ///
  /// @param id pairs it with its result; the server replaces one that is blank or that the call has
  ///   had before
  /// @param name the tool's name
  /// @param arguments a JSON object
  record ToolCall(String id, String name, String arguments) implements Message {}

  /// The result of the [ToolCall] with this id.
  record ToolResult(String callId, String output) implements Message {}
}
