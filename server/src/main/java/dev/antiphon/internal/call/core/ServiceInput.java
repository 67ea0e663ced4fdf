package dev.antiphon.internal.call.core;

import dev.antiphon.agent.Message;
import dev.antiphon.providers.internal.session.Failure;
import org.jspecify.annotations.Nullable;

/// What has gone to a speech-to-speech service, or come from it. A reply's text, audio and end come
/// as news of its attempt.
public sealed interface ServiceInput extends Input {
  /// The first audio of a push-to-talk turn is about to be sent.
  record PushStarted() implements ServiceInput {}

  /// A push-to-talk turn was sent, on a route that has the id of its item.
  ///
  /// @param number counts the turns that the client has ended, typed ones included
  record TurnPushed(int number, String itemId, long millis) implements ServiceInput {}

  /// A typed turn is about to be sent.
  record TurnTyped(int number) implements ServiceInput {}

  /// The whole text so far of one of the caller's utterances; empty as it begins.
  record Heard(String routeId, String text, boolean ended, @Nullable Failure failure)
      implements ServiceInput {}

  /// The service starts its replies itself, so their attempts are numbered outside the core.
  record ReplyBegan(long attempt) implements ServiceInput {}

  /// The reply ends with this call, whose handler waits for [Effect.AnswerTool].
  record ToolCalled(long attempt, Message.ToolCall call) implements ServiceInput {}

  /// A reply has ended well, with nothing in it.
  record SaidNothing() implements ServiceInput {}

  /// The service does not say which reply these were for.
  record TokensReported(int input, int output) implements ServiceInput {}

  /// The session is gone, and with it the input up to this route or, given null, all input.
  record SessionLost(Failure failure, @Nullable String routeId) implements ServiceInput {}

  /// There is no session. Unless this is `lasting`, attempts to open one go on.
  ///
  /// @param advice what to do about it, or empty. It is safe to tell a client.
  record Unavailable(Failure failure, String advice, boolean lasting) implements ServiceInput {}
}
