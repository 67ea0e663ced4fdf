package dev.antiphon.internal.cascade;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Conversation;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.call.SpokenReply;
import dev.antiphon.media.StreamException;
import dev.antiphon.turn.TurnEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// One response, from its creation until it has been heard: it turns a [Generation] into events,
/// history and, through a [Speaker], audio.
final class Response {
  private final long number;
  private final String id = Ids.next("resp");
  private final String messageId = Ids.next("item");
  private final Command.Respond request;
  private final CallContext call;
  private final CascadeStages stages;
  private final Agent agent;
  private final Runnable onSentence;
  private final List<Item> functionCalls = new ArrayList<>();
  private final StringBuilder written = new StringBuilder();
  private @Nullable Generation generation;
  private Generation.@Nullable Result result;
  private CallEvent.@Nullable Part message;
  private @Nullable Speaker speaker;
  private long lastProgressMillis;
  private boolean done;

  Response(
      long number,
      Command.Respond request,
      CallContext call,
      CascadeStages stages,
      Agent agent,
      Runnable onSentence) {
    this.number = number;
    this.request = request;
    this.call = call;
    this.stages = stages;
    this.agent = agent;
    this.onSentence = onSentence;
  }

  long number() {
    return number;
  }

  String id() {
    return id;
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
    return speaker != null && messageId.equals(itemId);
  }

  void announce() {
    lastProgressMillis = call.millis().getAsLong();
    call.emit(new CallEvent.ResponseCreated(id, request));
  }

  /// Starts the agent, if it has not been started.
  Generation generate() {
    if (generation == null) {
      Conversation conversation = call.conversation();
      List<Item> context = Prompts.context(request, conversation);
      Consumer<Item> record =
          request.outOfBand() ? _ -> {} : item -> conversation.addHidden(item, messageId);
      SlowToolAck ack = request.options().spoken() ? stages.slowToolAck() : SlowToolAck.OFF;
      generation = new Generation(call, agent, new ServerTools(call, record), ack);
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
    Generation.Output output = result == null ? generate().take() : null;
    if (output != null) {
      lastProgressMillis = nowMillis;
      take(output);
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

  private void take(Generation.Output output) {
    String text = output.text();
    write(text.substring(0, output.pauseAt()));
    if (output.paused() && speaker != null) {
      speaker.flush();
    }
    write(text.substring(output.pauseAt()));
    result = output.result();
    if (result != null) {
      if (speaker != null) {
        speaker.finish(result.outcome() != Outcome.FAILED);
      }
      result.clientCalls().forEach(this::callFunction);
    }
  }

  private void write(String text) {
    if (text.isEmpty() || (message == null && text.isBlank())) {
      return;
    }
    CallEvent.Part part = message != null ? message : startMessage();
    if (speaker != null) {
      speaker.add(text);
    } else {
      written.append(text);
      call.emit(new CallEvent.MessageDelta(part, text));
    }
  }

  private CallEvent.Part startMessage() {
    ReplyOptions options = request.options();
    var part = new CallEvent.Part(id, 0, messageId, options.spoken(), request.outOfBand());
    message = part;
    if (options.spoken()) {
      speaker = new Speaker(call, stages.synthesizer(), options, part, this::sentenceBegan);
    }
    if (!request.outOfBand() && speaker != null) {
      call.conversation().append(speaker.reply());
    } else if (!request.outOfBand()) {
      call.conversation().append(textMessage(Item.Status.IN_PROGRESS));
    }
    call.emit(new CallEvent.MessageStarted(part, call.conversation().previousId(messageId)));
    return part;
  }

  private void sentenceBegan() {
    lastProgressMillis = call.millis().getAsLong();
    onSentence.run();
  }

  private Item.Message textMessage(Item.Status status) {
    return new Item.Message(messageId, Item.Role.ASSISTANT, false, written.toString(), status);
  }

  private void callFunction(Message.ToolCall toolCall) {
    var item =
        new Item.FunctionCall(
            Ids.next("item"), toolCall.id(), toolCall.name(), toolCall.arguments());
    int index = (message == null ? 0 : 1) + functionCalls.size();
    functionCalls.add(item);
    if (!request.outOfBand()) {
      call.conversation().append(item);
    }
    var part = new CallEvent.Part(id, index, item.id(), false, request.outOfBand());
    call.emit(new CallEvent.FunctionCalled(part, item, call.conversation().previousId(item.id())));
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
    var output = new ArrayList<Item>();
    if (message != null) {
      output.add(finishMessage(message, outcome, cut));
    }
    output.addAll(functionCalls);
    int tokensIn = generation == null ? 0 : generation.inputTokens();
    int tokensOut = generation == null ? 0 : generation.outputTokens();
    call.emit(
        new CallEvent.ResponseDone(
            id, request, outcome, problem, List.copyOf(output), tokensIn, tokensOut));
  }

  private Item.Message finishMessage(CallEvent.Part part, Outcome outcome, boolean cut) {
    Item.Message item;
    if (speaker == null) {
      item =
          textMessage(
              outcome == Outcome.COMPLETED ? Item.Status.COMPLETED : Item.Status.INCOMPLETE);
    } else {
      item = cut ? speaker.reply().heard() : speaker.conclude();
    }
    call.conversation().update(item);
    call.emit(new CallEvent.MessageDone(part, item, call.conversation().previousId(messageId)));
    return item;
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
