package dev.antiphon.internal.cascade;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.antiphon.agent.Agent;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.CallMetadata;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.LateCancels;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.turn.TurnEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// A call's responses: which may start, which the client is following, and which still play.
///
/// One response is *current*, and its events flow. Once it has only audio left to send, another may
/// be *queued*: it is generated at once, and its events wait. A response whose events are over is
/// *playing* until the client has heard it, and can be interrupted until then. Out-of-band text
/// needs no voice, and runs in the background.
final class Responder {
  private static final int MAX_BACKGROUND = 8;

  private final CallContext call;
  private final CascadeStages stages;
  private final AgentChoices choices;
  private final LatencyWatch latency;
  private final LateCancels lateCancels;
  private final Deque<Response> playing = new ArrayDeque<>();
  private final List<Response> background = new ArrayList<>();
  private Consumer<TurnEvent> tell = _ -> {};
  private @Nullable Agent agent;
  private CallOptions options;
  private @Nullable Response current;
  private @Nullable Response queued;
  private long lastNumber;
  private boolean answerOwed;
  private boolean hangUpWanted;

  /// The agent's factory has hung up, so no response may start and nothing keeps the call.
  private boolean turnedAway;

  Responder(
      CallContext call,
      CascadeStages stages,
      CallOptions options,
      AgentChoices choices,
      LatencyWatch latency) {
    this.choices = choices;
    this.call = call;
    this.stages = stages;
    this.options = options;
    this.latency = latency;
    lateCancels = new LateCancels(call.millis());
  }

  void start(Agent callAgent, Consumer<TurnEvent> turnEvents) {
    agent = callAgent;
    tell = turnEvents;
  }

  void useOptions(CallOptions changed) {
    options = changed;
  }

  /// From a turn's commit until its answer has been played.
  boolean isBusy() {
    return answerOwed || current != null || !playing.isEmpty();
  }

  /// Whether a response that will not see a new turn is being made or played.
  boolean isUnderWay() {
    return !playing.isEmpty() || (current != null && !current.willSeeNewInput());
  }

  LatencyWatch.@Nullable Stage waitingFor() {
    return current == null ? null : current.waitingFor();
  }

  /// Answers the conversation as soon as possible, unless a response that will see it is waiting.
  void answer() {
    Response last = queued != null ? queued : current;
    answerOwed |= !turnedAway && (last == null || !last.willSeeNewInput());
  }

  void request(Command.Respond request, @Nullable String requestId) {
    if (turnedAway) {
      return;
    }
    String unknownId = Prompts.unknownReference(request, call.conversation());
    if (unknownId != null) {
      String message = "The conversation has no item '" + unknownId + "'.";
      call.refuse(Problem.Kind.UNKNOWN_ITEM, message, requestId);
    } else if (request.outOfBand() && !request.options().spoken()) {
      requestInBackground(request, requestId);
    } else if (canAccept()) {
      lateCancels.clientAsked();
      accept(request);
    } else {
      String message =
          "The conversation already has an active response: "
              + requireNonNull(current).id()
              + ". Wait for it to finish, or cancel it.";
      call.refuse(Problem.Kind.RESPONSE_ALREADY_ACTIVE, message, requestId);
    }
  }

  void greet(String configured) {
    String text = requireNonNullElse(choices.greeting, configured);
    if (!text.isBlank() && !isBusy() && !turnedAway) {
      // With a context of its own, it cannot pass for the answer to a turn.
      var request = new Command.Respond(options.reply(), false, List.of(), null);
      makeCurrent(create(request, (_, reply) -> reply.say(text)));
    }
  }

  private void requestInBackground(Command.Respond request, @Nullable String requestId) {
    if (background.size() == MAX_BACKGROUND) {
      String message = "At most " + MAX_BACKGROUND + " out-of-band responses may run at once.";
      call.refuse(Problem.Kind.LIMIT_EXCEEDED, message, requestId);
      return;
    }
    Response response = create(request);
    background.add(response);
    response.announce();
  }

  private boolean canAccept() {
    return current == null || (queued == null && current.isGenerated());
  }

  private Response create(Command.Respond request) {
    return create(request, requireNonNull(agent));
  }

  private Response create(Command.Respond request, Agent author) {
    Command.Respond chosen = choices.applyTo(request, options.reply());
    String language = options.language().isEmpty() ? stages.language() : options.language();
    return new Response(
        ++lastNumber, chosen, language, call, stages, author, latency, this::tellProgress);
  }

  private void accept(Command.Respond request) {
    if (current == null) {
      makeCurrent(create(request));
    } else {
      queued = create(request);
    }
  }

  private void makeCurrent(Response response) {
    current = response;
    response.announce();
    tell.accept(new TurnEvent.ResponseStarted(response.number()));
  }

  void cancel(@Nullable String responseId, @Nullable String requestId) {
    for (Response response : background) {
      if (response.id().equals(responseId)) {
        response.abort(Outcome.CANCELLED, 0);
        background.remove(response);
        return;
      }
    }
    if (current != null && lateCancels.isMeant(current.id(), responseId)) {
      cancelAll();
    } else {
      String message = "Cancellation failed: no active response was found.";
      call.refuse(Problem.Kind.NOTHING_TO_CANCEL, message, requestId);
    }
  }

  void stopReply() {
    if (current != null) {
      cancelAll();
    }
  }

  /// The client has stopped playing this item, so no more of it is sent.
  void cancelItem(String itemId) {
    if (current != null && current.isSpeaking(itemId)) {
      cancelAll();
    }
  }

  /// `tellWhy` runs after the response's last audio, and before its last events.
  void interrupt(long number, Runnable tellWhy) {
    if (isAudible(number)) {
      answerOwed = false;
      long position = call.playback().stop();
      lateCancels.interrupted();
      tellWhy.run();
      abortAll(Outcome.INTERRUPTED, position, number);
    }
    tell.accept(new TurnEvent.ResponseYielded(number));
  }

  private void cancelAll() {
    abortAll(Outcome.CANCELLED, call.playback().stop(), 0);
  }

  private void abortAll(Outcome outcome, long position, long yieldedNumber) {
    for (Response response : audible()) {
      response.abort(outcome, position);
      if (response.number() != yieldedNumber) {
        tell.accept(new TurnEvent.ResponseEnded(response.number()));
      }
    }
    if (queued != null) { // It took for granted words that will now go unheard.
      queued.announce();
      queued.abort(outcome, position);
    }
    playing.clear();
    current = null;
    queued = null;
    hangUpWanted = false;
  }

  private List<Response> audible() {
    var responses = new ArrayList<>(playing);
    if (current != null) {
      responses.add(current);
    }
    return responses;
  }

  private boolean isAudible(long number) {
    return audible().stream().anyMatch(response -> response.number() == number);
  }

  void pause(long number, boolean hold) {
    if (!hold || isAudible(number)) {
      pause(hold);
    }
  }

  void pause(boolean hold) {
    call.playback().pause(hold);
  }

  /// Tells a new turn manager what is under way.
  void retell() {
    audible().forEach(response -> tell.accept(new TurnEvent.ResponseStarted(response.number())));
    tellProgress();
  }

  void tellProgress() {
    for (Response response : audible()) {
      response.progress().ifPresent(tell);
    }
  }

  /// It does not wait to be asked for the greeting, which a push-to-talk device never does.
  void turnAway() {
    if (call.metadata().containsKey(CallMetadata.DIALECT)) {
      greet("");
    }
    turnedAway = true;
  }

  void hangUpAfterReply() {
    hangUpWanted = true;
  }

  /// While `awaitingText`, no generation starts: its prompt would lack the caller's last words.
  long advance(long nowMillis, boolean awaitingText) {
    long deadline = Pipeline.NO_DEADLINE;
    for (Response response : background) {
      deadline = Math.min(deadline, response.advance(nowMillis, awaitingText));
    }
    background.removeIf(Response::isDone);
    deadline = Math.min(deadline, advanceCurrent(nowMillis, awaitingText));
    deadline = Math.min(deadline, advancePlaying(nowMillis));
    if (!isBusy()) {
      pause(false);
      if (hangUpWanted || turnedAway) {
        call.end().accept(CallClient.Ending.AGENT_HUNG_UP);
      }
    }
    return deadline;
  }

  private long advanceCurrent(long nowMillis, boolean awaitingText) {
    while (true) {
      Response response = current;
      long deadline =
          response == null ? Pipeline.NO_DEADLINE : response.advance(nowMillis, awaitingText);
      if (response != null && response.isDone()) {
        playing.add(response);
        current = null;
        if (queued != null) {
          makeCurrent(queued);
          queued = null;
        }
      } else if (answerOwed && canAccept()) {
        answerOwed = false;
        accept(new Command.Respond(options.reply(), false, null, null));
      } else {
        if (queued != null && !awaitingText) {
          queued.generate();
        }
        return deadline;
      }
    }
  }

  private long advancePlaying(long nowMillis) {
    while (!playing.isEmpty()) {
      long endsAt = playing.getFirst().playOut(nowMillis);
      if (endsAt > nowMillis) {
        return endsAt;
      }
      tell.accept(new TurnEvent.ResponseEnded(playing.removeFirst().number()));
    }
    return Pipeline.NO_DEADLINE;
  }
}
