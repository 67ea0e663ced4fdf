package dev.antiphon.agent;

/// Where an agent writes. The server implements it, and no method blocks.
public interface Reply {

  /// Adds text, cut anywhere. Each sentence is spoken as soon as it is complete.
  void say(String text);

  /// Asks for one of [Prompt#tools]. The server runs the agent's own tools once [Agent#respond] has
  /// returned; any other call goes to the client.
  void callTool(Message.ToolCall call);

  /// Adds to the tokens that the client is told this reply used.
  void countTokens(int input, int output);

  /// Says that the reply was cut short by [Prompt#maxOutputTokens].
  void markIncomplete();

  /// Whether the caller interrupted, cancelled or hung up.
  boolean isCancelled();
}
