package dev.antiphon.internal.relay;

import dev.antiphon.agent.Message;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.OutputBuffer;
import org.jspecify.annotations.Nullable;

/// One reply of a service, as it gathers.
///
/// **Threads.** The router adds to it and never waits. The call thread takes its news, and playback
/// reads its audio.
final class ServiceReply {
  private static final Chunk ROUTE = Chunk.route("reply", Chunk.Role.MODEL, "", Chunk.ASSISTANT);

  /// How it ended: whole, with a call for the client to run, or with a failure.
  record Ending(Chunk.@Nullable Failure failure, Message.@Nullable ToolCall toolCall) {}

  /// The text that is new, and where the reply stands.
  record News(String text, boolean hasAudio, long chunks, @Nullable Ending ending) {}

  private final OutputBuffer audio = new OutputBuffer();
  private final Runnable wake;
  private final StringBuilder text = new StringBuilder();
  private boolean hasAudio;
  private long chunks;
  private @Nullable Ending ending;
  private boolean dropped;

  /// Set while it ends in a function call that the call thread has not taken.
  private @Nullable Runnable callUnseen;

  ServiceReply(Runnable wake) {
    this.wake = wake;
  }

  /// A reply that is over before it began: nothing was said, or the turn failed.
  static ServiceReply empty(Chunk.@Nullable Failure failure) {
    var reply = new ServiceReply(() -> {});
    reply.end(failure);
    return reply;
  }

  static boolean hasContent(Chunk chunk) {
    return switch (chunk.part()) {
      case Chunk.Text part -> !part.text().isEmpty();
      case Chunk.Audio part -> part.bytes().length > 0;
      case null -> false;
    };
  }

  synchronized void add(Chunk chunk) {
    if (!hasContent(chunk)) {
      return;
    }
    chunks++;
    if (chunk.part() instanceof Chunk.Text more) {
      text.append(more.text());
      wake.run();
    } else if (audio.append(ROUTE.carrying(chunk.part())) && !hasAudio) {
      hasAudio = true;
      wake.run();
    }
  }

  synchronized void end(Chunk.@Nullable Failure failure) {
    endAs(new Ending(failure, null));
  }

  /// `unseen` runs, without blocking, if the client will never be told of the call.
  synchronized void endWithCall(Message.ToolCall toolCall, Runnable unseen) {
    endAs(new Ending(null, toolCall));
    if (dropped) {
      unseen.run();
    } else {
      callUnseen = unseen;
    }
  }

  private void endAs(Ending given) {
    ending = given;
    if (wasInterrupted()) {
      audio.withdraw(_ -> true);
    }
    audio.append(ROUTE.ending());
    audio.close();
    wake.run();
  }

  synchronized News takeNews() {
    var news = new News(text.toString(), hasAudio, chunks, ending);
    text.setLength(0);
    callUnseen = null;
    return news;
  }

  synchronized boolean wasInterrupted() {
    return ending != null && Chunk.Failure.INTERRUPTED.equals(ending.failure());
  }

  ChunkStream audio() {
    return audio;
  }

  /// Nobody will take any more of its news.
  synchronized void drop() {
    dropped = true;
    dropAudio();
    if (callUnseen != null) {
      callUnseen.run();
    }
  }

  /// Nobody will play it, so its audio need not be kept.
  void dropAudio() {
    audio.abort(Chunk.Failure.INTERRUPTED.toException());
  }
}
