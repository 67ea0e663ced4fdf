package dev.antiphon.internal.call;

import dev.antiphon.media.Chunk;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What a client asks of its call.
public sealed interface Command {

  /// Replaces the options. There is no answer; a dialect sends its own with [Call#inOrder].
  record Configure(CallOptions options) implements Command {}

  /// Makes the audio so far a user message, without starting a response.
  record CommitInput() implements Command {}

  /// Commits the audio so far and answers it if it holds words, for a client that cannot wait for
  /// the transcript and decide. A [ClearInput] before then calls the answer off.
  record EndTurn() implements Command {}

  /// Drops the audio that is not yet committed.
  record ClearInput() implements Command {}

  /// Adds an item.
  ///
  /// @param item the item, with its id already chosen
  /// @param afterId null to append, [#ROOT] to put it first, otherwise the item that it follows
  /// @param speech for a spoken user message with no text, the audio to transcribe
  record AddItem(Item item, @Nullable String afterId, Chunk.@Nullable Audio speech)
      implements Command {
    public static final String ROOT = "root";
  }

  record RetrieveItem(String itemId) implements Command {}

  record DeleteItem(String itemId) implements Command {}

  /// Says that the client stopped playing a spoken reply after `playedMillis`.
  record Truncate(String itemId, long playedMillis) implements Command {}

  /// Says how much of a spoken reply the client has played so far.
  record ReportPlayback(String itemId, long playedMillis) implements Command {}

  /// Starts a response.
  ///
  /// @param options the options for this response alone
  /// @param outOfBand whether its output stays out of the conversation
  /// @param context what to answer instead of the conversation, or null
  /// @param metadata echoed in the response's events
  record Respond(
      ReplyOptions options,
      boolean outOfBand,
      @Nullable List<ContextItem> context,
      @Nullable Map<String, String> metadata)
      implements Command {
    /// How many out-of-band responses in text may run at once.
    public static final int MAX_OUT_OF_BAND = 8;
  }

  /// Speaks the agent's greeting, or else this one, as written. It is a response like any other. If
  /// both are empty, or a response is under way, nothing happens.
  record Greet(String text) implements Command {}

  /// A new item or, if `item` is null, the conversation's item with this id.
  record ContextItem(String id, @Nullable Item item) {}

  /// Cancels a response; with no id, the conversation's, unless that answers a barge-in of a moment
  /// ago.
  record Cancel(@Nullable String responseId) implements Command {}

  /// Cancels the conversation's response, if there is one, for a caller's button or key.
  record StopReply() implements Command {}
}
