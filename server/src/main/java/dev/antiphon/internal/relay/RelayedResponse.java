package dev.antiphon.internal.relay;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Delivery;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.call.ResponseOutput;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import org.jspecify.annotations.Nullable;

/// One response of a relay, from its announcement until it has been heard. Call thread only.
///
/// A service does not say which words go with which audio. So the transcript is sent as it comes,
/// and history keeps a reply only if all of it was heard.
final class RelayedResponse {
  private final CallContext call;
  private final String serviceName;
  private final ReplyOptions options;
  private final TokenCount tokens;
  private final long stallMillis;
  private final ResponseOutput output;
  private final StringBuilder transcript = new StringBuilder();
  private @Nullable ServiceReply reply;
  private ServiceReply.@Nullable Ending ending;
  private @Nullable Delivery delivery;
  private long chunksSeen;
  private long lastProgressMillis;
  private boolean done;

  RelayedResponse(
      CallContext call,
      String serviceName,
      Command.Respond request,
      TokenCount tokens,
      long stallMillis) {
    this.call = call;
    this.serviceName = serviceName;
    this.tokens = tokens;
    this.stallMillis = stallMillis;
    options = request.options();
    lastProgressMillis = call.millis().getAsLong();
    output = new ResponseOutput(call, request);
    output.announce();
  }

  String id() {
    return output.id();
  }

  @Nullable ServiceReply reply() {
    return reply;
  }

  void bind(ServiceReply given) {
    reply = given;
    if (!options.spoken()) {
      given.dropAudio();
    }
  }

  boolean isDone() {
    return done;
  }

  boolean hasCalledTool() {
    return ending != null && ending.toolCall() != null;
  }

  /// Any thread. A client learns the id only once speech has begun.
  boolean isSpeaking(String itemId) {
    return options.spoken() && output.messageId().equals(itemId);
  }

  /// Passes on what has come, and returns when it would count as stalled.
  long advance(long nowMillis) {
    if (reply != null && ending == null) {
      take(reply, nowMillis);
    }
    RuntimeException unplayable = delivery == null ? null : delivery.failure();
    boolean sending = delivery != null && delivery.hasStarted() && !delivery.isAllSent();
    if (sending && call.playback().isBusy()) {
      lastProgressMillis = nowMillis;
    }
    if (ending != null && Chunk.Failure.INTERRUPTED.equals(ending.failure())) {
      abort(Outcome.INTERRUPTED, call.playback().stop());
    } else if (unplayable != null) {
      conclude(unplayable);
    } else if (ending != null && !sending) {
      conclude(ending.failure() == null ? null : ending.failure().toException());
    } else if (nowMillis >= lastProgressMillis + stallMillis) {
      if (delivery != null) {
        delivery.stop(call.playback().stop());
      }
      conclude(new StreamException("No progress in " + stallMillis + " ms", "timeout", true, null));
    }
    return lastProgressMillis + stallMillis;
  }

  private void take(ServiceReply from, long nowMillis) {
    ServiceReply.News news = from.takeNews();
    if (news.chunks() != chunksSeen) {
      chunksSeen = news.chunks();
      lastProgressMillis = nowMillis;
    }
    if (!options.spoken()) {
      if (!news.text().isEmpty()) {
        output.write(news.text());
      }
    } else if (!news.text().isEmpty() || news.hasAudio()) {
      speak(from, news);
    }
    ending = news.ending();
    if (ending != null) {
      output.endGeneration(ending.failure() == null);
    }
    if (ending != null && ending.toolCall() != null) {
      output.callFunction(ending.toolCall());
    }
    if (ending != null && ending.failure() == null && delivery != null) {
      if (delivery.hasStarted()) {
        delivery.reply().addSentence(transcript.toString());
      }
      delivery.reply().completeText(delivery.hasStarted() ? "" : transcript.toString());
    }
  }

  private void speak(ServiceReply from, ServiceReply.News news) {
    if (delivery == null) {
      delivery = output.startSpeech(() -> {});
    }
    if (!news.text().isEmpty()) {
      transcript.append(news.text());
      output.willSpeak(news.text());
      call.emit(new CallEvent.MessageDelta(delivery.part(), news.text()));
    }
    if (news.hasAudio() && !delivery.hasStarted()) {
      delivery.play(from.audio(), options.format(), () -> null);
    }
  }

  private void conclude(@Nullable RuntimeException failure) {
    Item.Message spoken = delivery == null ? null : delivery.reply().endSending();
    if (failure == null) {
      finish(Outcome.COMPLETED, null, spoken);
    } else {
      finish(
          Outcome.FAILED, call.report(Problem.Kind.SERVICE_FAILED, serviceName, failure), spoken);
    }
  }

  /// Ends it now; playback has been stopped at this position.
  void abort(Outcome outcome, long positionNanos) {
    if (delivery != null) {
      delivery.stop(positionNanos);
    }
    if (!done) {
      finish(outcome, null, delivery == null ? null : delivery.reply().heard());
    }
  }

  private void finish(Outcome outcome, @Nullable Problem problem, Item.@Nullable Message spoken) {
    done = true;
    if (reply != null) {
      reply.drop();
    }
    output.finish(outcome, problem, spoken, tokens.takeInput(), tokens.takeOutput());
  }

  /// For a response that is done: when the client will have heard it, or `nowMillis` if it has.
  long playOut(long nowMillis) {
    return delivery == null ? nowMillis : delivery.playOut(nowMillis);
  }
}
