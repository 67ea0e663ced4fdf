package dev.antiphon.internal.cascade;

import dev.antiphon.agent.Agent;
import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Conversation;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.call.ResponseOutput;
import dev.antiphon.internal.call.SpokenReply;
import dev.antiphon.media.StreamException;
import dev.antiphon.turn.TurnEvent;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// One response, from its creation until it has been heard: it turns a [Generation] into events,
/// history and, through a [Speaker], audio.
final class Response {
  private final long number;
  private final ResponseOutput output;
  private final Command.Respond request;
  private final String language;
  private final CallContext call;
  private final CascadeStages stages;
  private final Agent agent;
  private final LatencyWatch latency;
  private final Runnable onSentence;
  private @Nullable Generation generation;
  private Generation.@Nullable Result result;
  private @Nullable Speaker speaker;
  private long lastProgressMillis;
  private boolean done;

  Response(
      long number,
      Command.Respond request,
      String language,
      CallContext call,
      CascadeStages stages,
      Agent agent,
      LatencyWatch latency,
      Runnable onSentence) {
    this.number = number;
    this.request = request;
    this.language = language;
    this.call = call;
    this.stages = stages;
    this.agent = agent;
    this.latency = latency;
    this.onSentence = onSentence;
    output = new ResponseOutput(call, request);
  }

  long number() {
    return number;
  }

  String id() {
    return output.id();
  }

  boolean isGenerated() {
    return result != null;
  }

  /// Whether its last event has been sent.
  boolean isDone() {
    return done;
  }

  boolean willSeeNewInput() {
    return generation == null && !request.outOfBand() && request.context() == null;
  }

  boolean isSpeaking(String itemId) {
    return speaker != null && output.messageId().equals(itemId);
  }

  /// What its first audio waits for, or null once that has been sent.
  LatencyWatch.@Nullable Stage waitingFor() {
    if (speaker == null || !speaker.hasStarted()) {
      return LatencyWatch.Stage.AGENT;
    }
    return speaker.reply().sentencesBegun() == 0 ? LatencyWatch.Stage.SYNTHESIS : null;
  }

  void announce() {
    lastProgressMillis = call.millis().getAsLong();
    output.announce();
  }

  /// Starts the agent, if it has not been started.
  Generation generate() {
    if (generation == null) {
      Conversation conversation = call.conversation();
      List<Item> context = Prompts.context(request, conversation);
      Consumer<Item> record =
          request.outOfBand() ? _ -> {} : item -> conversation.addHidden(item, output.messageId());
      SlowToolAck ack = request.options().spoken() ? stages.slowToolAck() : SlowToolAck.OFF;
      generation = new Generation(call, agent, new ServerTools(call, record), ack);
      output.countAtEnd(generation::inputTokens, generation::outputTokens);
      if (Prompts.endsUntranscribed(context)) {
        String reason = "The caller's last turn could not be transcribed, so it was not answered.";
        generation.fail(new Problem(Problem.Kind.RECOGNITION_FAILED, reason));
      } else {
        generation.start(Prompts.of(context, request.options()));
      }
    }
    return generation;
  }

  /// Passes on what has been generated, and returns when it would count as stalled.
  long advance(long nowMillis, boolean awaitingText) {
    if (generation == null && awaitingText) {
      lastProgressMillis = nowMillis;
      return Pipeline.NO_DEADLINE; // Recognition has its own.
    }
    Generation.Output news = result == null ? generate().take() : null;
    if (news != null) {
      lastProgressMillis = nowMillis;
      take(news);
    }
    long sentenceDue = speaker == null ? Pipeline.NO_DEADLINE : speaker.advance(nowMillis);
    RuntimeException voiceFailure = speaker == null ? null : speaker.failure();
    if (voiceFailure != null) {
      fail(Problem.Kind.SYNTHESIS_FAILED, "Speech synthesis", voiceFailure);
    } else if (result != null && (speaker == null || speaker.isAllSent())) {
      finish(result.outcome(), result.problem(), false);
    } else {
      return Math.min(sentenceDue, checkStall(nowMillis));
    }
    return Pipeline.NO_DEADLINE;
  }

  private void take(Generation.Output news) {
    String text = news.text();
    write(text.substring(0, news.pauseAt()));
    if (news.paused() && speaker != null) {
      speaker.flush();
    }
    write(text.substring(news.pauseAt()));
    result = news.result();
    if (result != null) {
      output.endGeneration(result.outcome() == Outcome.COMPLETED);
      output.countTokens(generate().inputTokens(), generate().outputTokens());
      if (speaker != null) {
        speaker.finish(result.outcome() != Outcome.FAILED);
      }
      result.clientCalls().forEach(output::callFunction);
    }
  }

  private void write(String text) {
    if (text.isEmpty() || (!output.hasMessage() && text.isBlank())) {
      return;
    }
    ReplyOptions options = request.options();
    if (!options.spoken()) {
      output.write(text);
      return;
    }
    if (speaker == null) {
      speaker =
          new Speaker(
              call,
              stages.synthesizer(),
              options,
              language,
              output.startSpeech(this::sentenceBegan));
    }
    output.willSpeak(text);
    speaker.add(text);
  }

  private void sentenceBegan() {
    lastProgressMillis = call.millis().getAsLong();
    if (speaker != null && speaker.reply().sentencesBegun() == 1) {
      latency.firstAudioSent(output.messageId());
    }
    onSentence.run();
  }

  /// The backstop for an agent or synthesiser of the user's that has no deadline of its own.
  private long checkStall(long nowMillis) {
    if (speaker != null && call.playback().isBusy()) {
      lastProgressMillis = nowMillis;
    }
    long due = lastProgressMillis + stages.stallTimeout().toMillis();
    if (nowMillis < due) {
      return due;
    }
    String reason = "No progress in " + stages.stallTimeout().toMillis() + " ms";
    var stall = new StreamException(reason, "timeout", true, null);
    if (speaker != null && speaker.awaitsAudio()) {
      speaker.stop(call.playback().stop());
      fail(Problem.Kind.SYNTHESIS_FAILED, "Speech synthesis", stall);
      return Pipeline.NO_DEADLINE;
    }
    lastProgressMillis = nowMillis;
    generate().fail(call.report(Problem.Kind.AGENT_FAILED, "The agent", stall));
    return nowMillis + stages.stallTimeout().toMillis();
  }

  private void fail(Problem.Kind kind, String stage, RuntimeException cause) {
    finish(Outcome.FAILED, call.report(kind, stage, cause), false);
  }

  /// Ends it now; playback has been stopped at this position.
  void abort(Outcome outcome, long positionNanos) {
    if (speaker != null) {
      speaker.stop(positionNanos);
    }
    if (!done) {
      finish(outcome, null, true);
    }
  }

  private void finish(Outcome outcome, @Nullable Problem problem, boolean cut) {
    done = true;
    if (generation != null) {
      generation.cancel();
    }
    Item.Message spoken = speaker == null ? null : cut ? speaker.concludeCut() : speaker.conclude();
    int tokensIn = generation == null ? 0 : generation.inputTokens();
    int tokensOut = generation == null ? 0 : generation.outputTokens();
    output.finish(outcome, problem, spoken, tokensIn, tokensOut);
  }

  /// For a response that is done: when the client will have heard it, or `nowMillis` if it has.
  long playOut(long nowMillis) {
    return speaker == null ? nowMillis : speaker.playOut(nowMillis);
  }

  Optional<TurnEvent> progress() {
    if (speaker == null || speaker.reply().sentencesBegun() == 0) {
      return Optional.empty();
    }
    SpokenReply reply = speaker.reply();
    return Optional.of(
        new TurnEvent.PlaybackProgress(number, reply.heardText(), reply.playingText()));
  }
}
