package dev.antiphon.internal.call;

import dev.antiphon.internal.limits.CallMemory;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.ring.FramePool;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/// What a call lends its pipeline.
///
/// @param id the call's id
/// @param metadata what the client said when it connected
/// @param millis the time since the call began
/// @param scope ends with the call
/// @param mailbox the way to the call thread
/// @param outbox the way to the client for events
/// @param playback the way to the client for audio
/// @param conversation the history; call thread only
/// @param recorder keeps what the history does not; call thread only
/// @param opus the codec in use
/// @param frames the server's pool
/// @param memory counts what the client makes the server hold
/// @param tools the agent's tools, which may outlast the call
/// @param end ends the call; any thread may use it
public record CallContext(
    String id,
    Map<String, String> metadata,
    LongSupplier millis,
    Scope scope,
    Mailbox mailbox,
    Outbox outbox,
    Playback playback,
    Conversation conversation,
    Recorder recorder,
    OpusCodec opus,
    FramePool frames,
    CallMemory memory,
    RunningTools tools,
    Consumer<CallClient.Ending> end) {
  private static final System.Logger LOG = System.getLogger(CallContext.class.getName());

  public void emit(CallEvent event) {
    outbox.post(event);
  }

  public void refuse(Problem.Kind kind, String message, @Nullable String requestId) {
    emit(new CallEvent.Refused(new Problem(kind, message), requestId));
  }

  /// Makes the caller's speech an item, whose transcript follows.
  public void commitSpeech(String itemId) {
    commit(speech(itemId, null));
  }

  /// Makes the caller's speech an item, with the same events as if its transcript followed.
  ///
  /// @param continuedId the turn that this one goes on from
  public void commitSpeech(
      String itemId, String text, long audioMillis, @Nullable String continuedId) {
    conversation.append(speech(itemId, text), continuedId);
    announce(speech(itemId, null));
    transcribed(itemId, text, audioMillis);
  }

  /// Makes the caller's silence an item, which has no words to wait for.
  public void commitSilence(String itemId) {
    commit(speech(itemId, ""));
  }

  private void commit(Item item) {
    conversation.append(item);
    announce(item);
  }

  private void announce(Item item) {
    String previousId = conversation.previousId(item.id());
    emit(new CallEvent.InputCommitted(item.id(), previousId));
    emit(new CallEvent.ItemAdded(item, previousId));
  }

  public void transcribed(String itemId, String text, long audioMillis) {
    // A client that has deleted the item would fail on asking for it again.
    if (conversation.find(itemId) != null) {
      conversation.update(speech(itemId, text));
      emit(new CallEvent.Transcribed(itemId, text, audioMillis / 1000.0));
    }
  }

  private static Item speech(String itemId, @Nullable String text) {
    return new Item.Message(itemId, Item.Role.USER, true, text, Item.Status.COMPLETED);
  }

  /// Logs a stage's failure, and returns what the client may be told. That leaves the cause's own
  /// words out, since they can hold addresses or parts of keys.
  public Problem report(Problem.Kind kind, String stage, Throwable cause) {
    outbox.watcher().failed(kind);
    String code = "";
    if (cause instanceof StreamException known) {
      LOG.log(
          System.Logger.Level.WARNING,
          id + ": " + stage + " failed: " + outbox.watcher().forLog(known));
      code = known.failure().code().matches("[\\w.-]{1,48}") ? known.failure().code() : "";
    } else {
      LOG.log(
          System.Logger.Level.WARNING,
          id + ": " + stage + " failed",
          outbox.watcher().redacted(cause));
    }
    String detail = code.isEmpty() ? "" : " (" + code + ")";
    return new Problem(
        kind, stage + " failed" + detail + ". The server's log has the cause, under " + id + ".");
  }
}
