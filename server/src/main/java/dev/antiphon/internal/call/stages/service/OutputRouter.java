package dev.antiphon.internal.call.stages.service;

import static java.util.Objects.requireNonNullElse;

import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.core.ServiceInput;
import dev.antiphon.internal.call.runtime.Inbox;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.speech.Outage;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Sorts a service's output: the caller's words go to the core, and each reply's text and audio to
/// a [ReplyBuffer].
///
/// **Threads.** The connection's thread routes; a tool's thread and the reader also end replies.
final class OutputRouter {
  private static final System.Logger LOG = System.getLogger(OutputRouter.class.getName());

  private final String callId;
  private final Inbox inbox;
  private final SpeechService service;
  private final Supplier<ReplyBuffer> beginReply;

  // By route.
  private final Map<String, ReplyBuffer> replies = new HashMap<>();
  private final Map<String, String> transcripts = new HashMap<>();

  private boolean progressed;
  private boolean closed;

  OutputRouter(
      String callId, Inbox inbox, SpeechService service, Supplier<ReplyBuffer> beginReply) {
    this.callId = callId;
    this.inbox = inbox;
    this.service = service;
    this.beginReply = beginReply;
  }

  synchronized void route(Chunk chunk) {
    if (closed) {
      return;
    }
    progressed |= ReplyBuffer.hasContent(chunk);
    switch (chunk.label()) {
      case Chunk.TRANSCRIPT -> routeTranscript(chunk);
      case Chunk.ASSISTANT -> routeReply(chunk);
      default -> {
        Chunk.Failure outage = Outage.causeOf(chunk);
        if (outage != null) {
          postUnavailable(outage, false);
        }
      }
    }
  }

  private void postUnavailable(Chunk.Failure cause, boolean lasting) {
    String advice = service.advice().apply(cause);
    if (!advice.isEmpty()) {
      LOG.log(System.Logger.Level.WARNING, callId + ": " + advice);
    }
    inbox.post(new ServiceInput.Unavailable(Failure.of(cause), advice, lasting));
  }

  private void routeTranscript(Chunk chunk) {
    String id = chunk.streamId();
    String before = transcripts.get(id);
    Chunk.Failure failure = chunk.failure();
    if (before == null && chunk.part() == null && failure == null) {
      return; // The route's own boundary, around its channel's.
    }
    String known = requireNonNullElse(before, "");
    String text =
        chunk.part() instanceof Chunk.Text(String more, boolean replaces)
            ? (replaces ? more : known + more)
            : known;
    if (chunk.eos()) {
      transcripts.remove(id);
    } else {
      transcripts.put(id, text);
    }
    inbox.post(
        new ServiceInput.Heard(
            id, text, chunk.eos(), failure == null ? null : Failure.of(failure)));
  }

  private void routeReply(Chunk chunk) {
    ReplyBuffer reply = replies.get(chunk.streamId());
    Chunk.Failure failure = chunk.failure();
    boolean last = chunk.eos() && chunk.part() == null;
    if (reply == null && last && failure == null) {
      inbox.post(new ServiceInput.SaidNothing());
      return;
    }
    if (reply == null) {
      // Only content or a failure makes a reply. A failed channel's route EOS says the same.
      if (last ? Chunk.Failure.INTERRUPTED.equals(failure) : !ReplyBuffer.hasContent(chunk)) {
        return;
      }
      reply = beginReply.get();
      replies.put(chunk.streamId(), reply);
    }
    reply.add(chunk);
    if (last) {
      replies.remove(chunk.streamId());
      reply.end(failure);
    }
  }

  /// Ends the open reply with this call, as a client expects. What follows is another reply.
  synchronized void callTool(Message.ToolCall call) {
    if (!closed) {
      ReplyBuffer open = replies.values().stream().findAny().orElseGet(beginReply);
      replies.values().remove(open);
      open.endWithCall(call);
    }
  }

  /// Whether any text or audio has come since the last time. A failed attempt has boundaries too.
  synchronized boolean takeProgress() {
    boolean any = progressed;
    progressed = false;
    return any;
  }

  /// `routeId` is the last input that the session had begun to take; null stands for all input.
  synchronized void sessionLost(StreamException cause, @Nullable String routeId) {
    if (!closed) {
      replies.values().forEach(reply -> reply.end(cause.failure()));
      replies.clear();
      transcripts.clear();
      inbox.post(new ServiceInput.SessionLost(Failure.of(cause), routeId));
    }
  }

  synchronized void close(StreamException cause) {
    sessionLost(cause, null);
    closed = true;
  }

  /// For a failure that a new session would not cure.
  synchronized void fail(StreamException cause) {
    close(cause);
    postUnavailable(cause.failure(), true);
  }
}
