package dev.antiphon.internal.relay;

import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.LateCancels;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.ResponseOutput;
import dev.antiphon.internal.relay.SpeechService.Ability;
import dev.antiphon.media.Chunk;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/// Matches a service's replies to the client's responses, and plays them in order.
///
/// The service answers when it likes. The protocol has the client ask first after a push-to-talk
/// commit and after a function call, so there the replies are held until it does.
///
/// **Threads.** The call thread's, except for those that say otherwise.
///
/// **When full.** A call whose service is 256 replies ahead of playback is closed.
final class Replies {
  private static final int MAX_WAITING = 256;

  private final CallContext call;
  private final SpeechService service;
  private final TokenCount tokens;
  private final long stallMillis;
  private final LateCancels lateCancels;
  private final Deque<ServiceReply> waiting = new ArrayDeque<>();
  private final Deque<RelayedResponse> playing = new ArrayDeque<>();
  private CallOptions options;
  private volatile @Nullable RelayedResponse current;
  private Command.@Nullable Respond requested;
  private boolean held;
  private boolean answerOwed;

  /// Whether a reply has begun since the caller last began to speak, as a translation may.
  private boolean replied;

  /// The service is sent a turn at the speed of speech, so its answer may be that much later.
  private long uploadMillis;

  Replies(
      CallContext call,
      SpeechService service,
      CallOptions options,
      TokenCount tokens,
      Duration stallTimeout) {
    this.call = call;
    this.service = service;
    this.options = options;
    this.tokens = tokens;
    stallMillis = stallTimeout.toMillis();
    lateCancels = new LateCancels(call.millis());
  }

  void useOptions(CallOptions changed) {
    held &= service.pushesToTalk(changed) == isPushToTalk();
    options = changed;
  }

  boolean isPushToTalk() {
    return service.pushesToTalk(options);
  }

  boolean isBusy() {
    return current != null || !playing.isEmpty();
  }

  boolean isAnswerOwed() {
    return answerOwed;
  }

  boolean isCurrent(ServiceReply reply) {
    RelayedResponse response = current;
    return response != null && reply.equals(response.reply());
  }

  /// Any thread.
  boolean isCancellable(@Nullable String responseId) {
    RelayedResponse response = current;
    return response != null && lateCancels.isMeant(response.id(), responseId);
  }

  /// Any thread.
  boolean hasCurrent() {
    return current != null;
  }

  void expectAnswer(long turnMillis) {
    answerOwed = true;
    uploadMillis = turnMillis;
  }

  void add(ServiceReply reply) {
    replied = true;
    if (waiting.size() == MAX_WAITING) {
      call.end().accept(CallClient.Ending.OVERLOADED);
    } else {
      waiting.add(reply);
    }
  }

  /// The turn that the client is waiting on will get no reply, with or without a failure.
  void failAwaited(Chunk.@Nullable Failure failure) {
    if (answerOwed && waiting.isEmpty()) {
      waiting.add(ServiceReply.empty(failure));
    }
  }

  void request(Command.Respond request, @Nullable String requestId) {
    RelayedResponse response = current;
    if (requested != null || (response != null && !response.hasCalledTool())) {
      String message = "The conversation already has an active response.";
      call.refuse(Problem.Kind.RESPONSE_ALREADY_ACTIVE, message, requestId);
    } else if (answerOwed || response != null) {
      lateCancels.clientAsked();
      requested = request;
    } else {
      // Some clients ask for a greeting, and stop at any error event.
      String turns = service.can(Ability.TEXT_TURNS) ? "speech or text" : "speech";
      String message = service.name() + " answers only new " + turns + ", and there is none.";
      var output = new ResponseOutput(call, request);
      output.announce();
      output.finish(Outcome.FAILED, new Problem(Problem.Kind.UNSUPPORTED, message), null, 0, 0);
    }
  }

  void requestAnswer(@Nullable String requestId) {
    request(new Command.Respond(options.reply(), false, null, null), requestId);
  }

  void cancel(@Nullable String responseId, @Nullable String requestId) {
    if (isCancellable(responseId)) {
      dropAll();
    } else {
      call.refuse(Problem.Kind.NOTHING_TO_CANCEL, "No response is active.", requestId);
    }
  }

  void stopReply() {
    if (hasCurrent()) {
      dropAll();
    }
  }

  /// Any thread.
  boolean isSpeaking(String itemId) {
    RelayedResponse response = current;
    return response != null && response.isSpeaking(itemId);
  }

  void cancelItem(String itemId) {
    if (isSpeaking(itemId)) {
      dropAll();
    }
  }

  /// The client has moved on. What the service still sends is held, and dropped at the next turn.
  void dropAll() {
    stop(Outcome.CANCELLED, true);
    held = true;
    answerOwed = false;
  }

  /// The service has heard speech, in continuous mode.
  void callerSpeaks() {
    replied = false;
    if (service.can(Ability.CONVERSE)) {
      // A response with no reply yet was asked for ahead of this very speech.
      RelayedResponse response = current;
      boolean awaited = response != null && response.reply() == null;
      if (isBusy() && !awaited) {
        lateCancels.interrupted();
      }
      stop(Outcome.INTERRUPTED, !awaited);
      answerOwed = awaited;
    }
    release();
  }

  /// The service has heard the end of an utterance with words, in continuous mode.
  void callerFinished() {
    release();
    answerOwed |= !replied;
  }

  /// A new turn makes what was held stale, and its own reply needs no request.
  private void release() {
    if (held) {
      dropWaiting();
      held = false;
    }
  }

  private void stop(Outcome outcome, boolean currentToo) {
    dropWaiting();
    RelayedResponse response = currentToo ? current : null;
    if (response != null || !playing.isEmpty()) {
      long position = call.playback().stop();
      playing.forEach(each -> each.abort(outcome, position));
      playing.clear();
      if (response != null) {
        response.abort(outcome, position);
        current = null;
      }
    }
    if (requested != null) {
      open(requested).abort(outcome, 0);
      requested = null;
    }
  }

  private void dropWaiting() {
    waiting.forEach(ServiceReply::drop);
    waiting.clear();
  }

  private RelayedResponse open(Command.Respond request) {
    return new RelayedResponse(call, service.name(), request, tokens, stallMillis + uploadMillis);
  }

  long advance(long nowMillis) {
    long deadline = advanceCurrent(nowMillis);
    while (!playing.isEmpty()) {
      long endsAt = playing.getFirst().playOut(nowMillis);
      if (endsAt > nowMillis) {
        return Math.min(deadline, endsAt);
      }
      playing.removeFirst();
    }
    return deadline;
  }

  private long advanceCurrent(long nowMillis) {
    while (true) {
      waiting.removeIf(ServiceReply::wasInterrupted);
      RelayedResponse response = current != null ? current : openNext();
      if (response == null) {
        return Pipeline.NO_DEADLINE;
      }
      current = response;
      if (response.reply() == null && !waiting.isEmpty()) {
        answerOwed = false;
        response.bind(waiting.remove());
      }
      long deadline = response.advance(nowMillis);
      if (!response.isDone()) {
        return deadline;
      }
      current = null;
      playing.add(response);
      held |= response.hasCalledTool();
      answerOwed = response.hasCalledTool() || (answerOwed && response.reply() != null);
    }
  }

  private @Nullable RelayedResponse openNext() {
    Command.Respond request = requested;
    if (request == null && (held || waiting.isEmpty())) {
      return null;
    }
    requested = null;
    held = false;
    return open(
        request != null ? request : new Command.Respond(options.reply(), false, null, null));
  }
}
