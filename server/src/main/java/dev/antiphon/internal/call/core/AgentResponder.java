package dev.antiphon.internal.call.core;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.history.Conversation;
import dev.antiphon.internal.call.history.Prompts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Decides when the cascade's agent is asked, and when its hang-up takes effect.
final class AgentResponder {
  private final CallSetup.Stages stages;
  private final Step step;
  private final Conversation conversation;
  private final Responses responses;
  private final ToolRuns tools;
  private final Response.StallLimit stallLimit;
  private AgentChoices choices = AgentChoices.NONE;
  private CallOptions options;
  private boolean answerOwed;
  private boolean lastTurnAsked;
  private boolean hangUpWanted;

  /// The agent's factory has hung up, so no response may start and nothing keeps the call.
  private boolean rejected;

  AgentResponder(
      CallSetup.Stages stages,
      Step step,
      Conversation conversation,
      Responses responses,
      ToolRuns tools) {
    this.stages = stages;
    this.step = step;
    this.conversation = conversation;
    this.responses = responses;
    this.tools = tools;
    options = step.setup().options();
    stallLimit = new Response.StallLimit(Stage.AGENT, step.setup().stallMillis());
  }

  void useOptions(CallOptions changed) {
    options = changed;
  }

  void choose(AgentChoices changed) {
    choices = changed;
  }

  /// From a turn's commit until its answer has been played.
  boolean isBusy() {
    return answerOwed || responses.isBusy();
  }

  /// A turn has entered the history.
  void noteTurn() {
    lastTurnAsked = false;
  }

  /// Whether the agent has been asked with the whole conversation since the last [#noteTurn].
  boolean wasLastTurnAsked() {
    return lastTurnAsked;
  }

  /// Answers the conversation as soon as possible, unless a response that will see it is waiting.
  void answer() {
    Response last = responses.prepared() != null ? responses.prepared() : responses.active();
    answerOwed |= !rejected && (last == null || !last.willSeeNewInput());
  }

  void request(Command.Respond request, @Nullable String requestId) {
    if (rejected) {
      return;
    }
    String unknownId = Prompts.unknownReference(request, conversation);
    if (unknownId != null) {
      String message = "The conversation has no item '" + unknownId + "'.";
      step.refuse(Problem.Kind.UNKNOWN_ITEM, message, requestId);
    } else if (request.outOfBand() && !request.options().spoken()) {
      requestInBackground(request, requestId);
    } else if (responses.hasRoom()) {
      responses.clientAsked();
      add(request);
    } else {
      String message =
          "The conversation already has an active response: "
              + requireNonNull(responses.active()).id()
              + ". Wait for it to finish, or cancel it.";
      step.refuse(Problem.Kind.RESPONSE_ALREADY_ACTIVE, message, requestId);
    }
  }

  private void requestInBackground(Command.Respond request, @Nullable String requestId) {
    int limit = Command.Respond.MAX_OUT_OF_BAND;
    if (responses.background().size() < limit) {
      responses.addInBackground(choices.applyTo(request, options.reply()), stallLimit);
    } else {
      String message = "At most " + limit + " out-of-band responses may run at once.";
      step.refuse(Problem.Kind.LIMIT_EXCEEDED, message, requestId);
    }
  }

  private Response add(Command.Respond request) {
    return responses.add(choices.applyTo(request, options.reply()), stallLimit);
  }

  void greet(String configured) {
    String text = requireNonNullElse(choices.greeting(), configured);
    if (!text.isBlank() && !isBusy() && !rejected) {
      // Its empty context keeps it from counting as the answer to a turn.
      newRun(add(new Command.Respond(options.reply(), false, List.of(), null))).sayVerbatim(text);
    }
  }

  private AgentRun newRun(Response response) {
    String language = options.language().isEmpty() ? stages.language() : options.language();
    var run = new AgentRun(response, step, conversation, tools, stages.slowToolAck(), language);
    response.feedFrom(run);
    return run;
  }

  /// A barge-in on this response, if it can still be heard. See [Responses#interrupt].
  void interrupt(long number, Runnable announceSpeech) {
    if (responses.isAudible(number)) {
      answerOwed = false;
      hangUpWanted = false;
      responses.interrupt(number, announceSpeech);
    }
  }

  void cancelAll() {
    hangUpWanted = false;
    responses.cancelAll();
  }

  /// Ends the call after the agent's greeting, if any. That starts at once, since a push-to-talk
  /// device never asks for it.
  void reject() {
    if (stages.greets()) {
      greet("");
    }
    rejected = true;
  }

  void hangUpAfterReply() {
    hangUpWanted = true;
    tools.noteHangUp();
  }

  /// While `awaitingText`, the agent is not asked: its prompt would lack the caller's last words.
  void advance(boolean awaitingText) {
    do {
      if (answerOwed && responses.hasRoom()) {
        answerOwed = false;
        add(new Command.Respond(options.reply(), false, null, null));
      }
      generate(responses.active(), awaitingText);
    } while (responses.advanceActive() != null || (answerOwed && responses.hasRoom()));
    generate(responses.prepared(), awaitingText);
    responses.background().forEach(response -> generate(response, awaitingText));
    responses.advanceOthers();
    if (!isBusy()) {
      responses.resume();
      if (hangUpWanted || rejected) {
        step.endCall(CallClient.Ending.AGENT_HUNG_UP, null);
      }
    }
  }

  private void generate(@Nullable Response response, boolean awaitingText) {
    if (response != null && response.author() == null) {
      response.noteProgress(); // Recognition has a deadline of its own.
      if (!awaitingText) {
        lastTurnAsked |= response.willSeeNewInput();
        newRun(response).start();
      }
    }
  }
}
