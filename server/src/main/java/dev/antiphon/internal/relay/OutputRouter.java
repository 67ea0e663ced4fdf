package dev.antiphon.internal.relay;

import static java.util.Objects.requireNonNull;

import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.CallContext;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.speech.Outage;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Sorts a service's output: the caller's words go to the call thread, and each reply's text and
/// audio to a [ServiceReply], from which playback pulls at its own pace.
///
/// **Threads.** The link's thread routes; a tool's thread and the reader also end replies.
final class OutputRouter {
  private final CallContext call;
  private final Link.Listener listener;
  private final Map<String, ServiceReply> replies = new HashMap<>();
  private final Map<String, String> transcripts = new HashMap<>();
  private boolean progressed;
  private boolean closed;

  OutputRouter(CallContext call, Link.Listener listener) {
    this.call = call;
    this.listener = listener;
  }

  synchronized void route(Chunk chunk) {
    if (closed) {
      return;
    }
    progressed |= ServiceReply.hasContent(chunk);
    switch (chunk.label()) {
      case Chunk.TRANSCRIPT -> routeTranscript(chunk);
      case Chunk.ASSISTANT -> routeReply(chunk);
      default -> {
        Chunk.Failure outage = Outage.causeOf(chunk);
        if (outage != null) {
          call.mailbox().post(() -> listener.unavailable(outage));
        }
      }
    }
  }

  private void routeTranscript(Chunk chunk) {
    String id = chunk.streamId();
    String before = transcripts.get(id);
    if (before == null && chunk.part() == null && chunk.failure() == null) {
      return; // The route's own boundary, around its channel's.
    }
    String known = Objects.requireNonNullElse(before, "");
    String text =
        chunk.part() instanceof Chunk.Text(String more, boolean replaces)
            ? (replaces ? more : known + more)
            : known;
    if (chunk.eos()) {
      transcripts.remove(id);
    } else {
      transcripts.put(id, text);
    }
    call.mailbox().post(() -> listener.heard(id, text, chunk.eos(), chunk.failure()));
  }

  private void routeReply(Chunk chunk) {
    ServiceReply reply = replies.get(chunk.streamId());
    Chunk.Failure failure = chunk.failure();
    boolean interrupted = Chunk.Failure.INTERRUPTED.equals(failure);
    boolean last = chunk.eos() && chunk.part() == null;
    if (reply == null && last && failure == null) {
      call.mailbox().post(listener::nothingToSay);
      return;
    }
    if (reply == null) {
      // Only content or a failure makes a reply. A failed channel's route EOS says the same.
      if (last ? interrupted : !ServiceReply.hasContent(chunk)) {
        return;
      }
      reply = begin();
      replies.put(chunk.streamId(), reply);
    }
    reply.add(chunk);
    if (last) {
      ServiceReply ended = replies.remove(chunk.streamId());
      if (interrupted) {
        call.mailbox().post(() -> listener.replyInterrupted(requireNonNull(ended)));
      }
      reply.end(failure);
    }
  }

  private ServiceReply begin() {
    var reply = new ServiceReply(call.mailbox()::wake);
    call.mailbox().post(() -> listener.replyBegan(reply));
    return reply;
  }

  /// Ends the open reply with this call, as a client expects. What follows is another reply.
  synchronized void callTool(Message.ToolCall toolCall, Runnable unseen) {
    if (!closed) {
      ServiceReply open = replies.values().stream().findAny().orElseGet(this::begin);
      replies.values().remove(open);
      open.endWithCall(toolCall, unseen);
    }
  }

  /// Whether any text or audio has come since the last time. A failed attempt has boundaries too.
  synchronized boolean takeProgress() {
    boolean any = progressed;
    progressed = false;
    return any;
  }

  /// `routeId` is the last input that the session had begun to take; null stands for all input.
  synchronized void lose(StreamException cause, @Nullable String routeId) {
    if (!closed) {
      replies.values().forEach(reply -> reply.end(cause.failure()));
      replies.clear();
      transcripts.clear();
      call.mailbox().post(() -> listener.lost(cause.failure(), routeId));
    }
  }

  synchronized void close(StreamException cause) {
    lose(cause, null);
    closed = true;
  }

  synchronized void fail(StreamException cause) {
    close(cause);
    call.mailbox().post(() -> listener.failed(cause));
  }
}
