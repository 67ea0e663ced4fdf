package dev.antiphon.internal.call.core;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Phrase;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.Voice;
import dev.antiphon.internal.call.history.Conversation;
import dev.antiphon.internal.call.history.Prompts;
import dev.antiphon.turn.internal.language.PhraseRules;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Decides when the cascade's agent is asked, and when its hang-up takes effect.
final class AgentResponder {
  private final CallPhrases phrases;
  private final Apologies apologies;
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

  /// Whether the caller spoke over the reply that was to end the call.
  private boolean goodbyeCut;

  private int turnsSinceCut;

  private @Nullable Preparation preparation;

  /// Once this is set, no response may start and nothing keeps the call.
  private CallClient.@Nullable Ending finalEnding;

  AgentResponder(
      Step step,
      Conversation conversation,
      Responses responses,
      ToolRuns tools,
      CallPhrases phrases,
      Apologies apologies) {
    this.phrases = phrases;
    this.apologies = apologies;
    this.step = step;
    this.conversation = conversation;
    this.responses = responses;
    this.tools = tools;
    options = step.setup().options();
    stallLimit = new Response.StallLimit(Stage.AGENT, step.setup().stallMillis());
  }

  void useOptions(CallOptions changed) {
    options = changed;
    phrases.useLanguage(changed.language());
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
    turnsSinceCut++;
  }

  /// Whether the agent has been asked with the whole conversation since the last [#noteTurn].
  boolean wasLastTurnAsked() {
    return lastTurnAsked;
  }

  /// Answers the conversation as soon as possible, unless a response that will see it is waiting.
  void answer() {
    if (goodbyeCut
        && turnsSinceCut > 0
        && conversation.lastHeard(turnsSinceCut, Item.Message.class::isInstance).stream()
            .allMatch(this::isFarewell)) {
      finalEnding = CallClient.Ending.AGENT_HUNG_UP;
    }
    goodbyeCut = false;
    Response last = responses.queued() != null ? responses.queued() : responses.active();
    answerOwed |= finalEnding == null && (last == null || !last.willSeeNewInput());
  }

  private boolean isFarewell(Item item) {
    return item instanceof Item.Message said
        && said.role() == Item.Role.USER
        && PhraseRules.isFarewell(requireNonNullElse(said.text(), ""), phrases.languageCode());
  }

  /// Starts on the answer to a turn that may end with these words.
  void prepare(String text) {
    dropPreparation();
    if (isBusy() || finalEnding != null || goodbyeCut || hangUpWanted || text.isBlank()) {
      return;
    }
    var context = new ArrayList<>(conversation.afterPlayback());
    context.add(new Item.Message("", Item.Role.USER, true, text, Item.Status.COMPLETED));
    Response response = responses.create(answerRequest(), stallLimit);
    AgentRun run = newRun(response);
    run.start(context);
    preparation = new Preparation(response, run.promptMessages(), false);
  }

  /// Drops the prepared answer, unless one is about to be given.
  void releasePreparation() {
    if (!answerOwed) {
      dropPreparation();
    }
  }

  void dropPreparation() {
    Preparation dropped = preparation;
    preparation = null;
    if (dropped != null) {
      step.observe(new Observation.PreparationEnded(false, dropped.tokens()));
      dropped.response().discard();
    }
  }

  private Command.Respond answerRequest() {
    return choices.applyTo(
        new Command.Respond(options.reply(), false, null, null), options.reply());
  }

  private void addAnswer(boolean awaitingText) {
    Command.Respond request = answerRequest();
    Preparation ready = preparation;
    if (ready == null
        || awaitingText
        || !ready.answers(
            request, Prompts.of(conversation.afterPlayback(), request.options()).messages())) {
      add(request);
      return;
    }
    preparation = null;
    lastTurnAsked = true;
    step.observe(new Observation.PreparationEnded(true, 0));
    Response response = ready.response();
    ((AgentRun) requireNonNull(response.author()))
        .noteHeadStart(step.millis() - response.createdMillis());
    responses.activate(response);
    hangUpWanted |= ready.hangsUp();
    preparePhrases();
  }

  private void advancePreparation() {
    if (preparation != null) {
      Response response = preparation.response();
      if (step.isDue(response.createdMillis() + Preparation.MAX_AGE_MILLIS)) {
        dropPreparation();
      } else {
        response.advance();
      }
    }
  }

  void request(Command.Respond request, @Nullable String requestId) {
    if (finalEnding != null) {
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
    dropPreparation();
    return responses.add(choices.applyTo(request, options.reply()), stallLimit);
  }

  void greet(String configured) {
    String text = requireNonNullElse(choices.greeting(), configured);
    if (!text.isBlank() && !isBusy() && finalEnding == null) {
      phrases.noteWords(text);
      // Its empty context keeps it from counting as the answer to a turn.
      newRun(add(new Command.Respond(options.reply(), false, List.of(), null))).sayVerbatim(text);
    }
    preparePhrases();
  }

  /// Has the phrases ready in the language and the voice that the call has by now.
  private void preparePhrases() {
    if (phrases.areRecorded() && finalEnding == null) {
      Voice voice = Voice.of(phraseRequest(false).options());
      step.run(new Effect.PreparePhrases(phrases.all(), voice));
    }
  }

  private Command.Respond phraseRequest(boolean outOfBand) {
    return choices.applyTo(
        new Command.Respond(options.reply(), outOfBand, List.of(), null), options.reply());
  }

  /// Says one of the server's own phrases. No response may be under way.
  ///
  /// @param aside whether the caller's words are still on their way: see [Response#isAside]
  void say(Phrase phrase, boolean aside) {
    if (finalEnding != null || hangUpWanted || !options.reply().spoken()) {
      return;
    }
    dropPreparation();
    Response response =
        aside
            ? responses.addAside(phraseRequest(true), stallLimit)
            : responses.add(phraseRequest(false), stallLimit);
    newRun(response).play(phrase);
    if (phrase.kind() == Phrase.Kind.GOODBYE) {
      finalEnding = CallClient.Ending.TURNS_FAILED;
    }
  }

  private AgentRun newRun(Response response) {
    var run =
        new AgentRun(
            response, step, conversation, tools, phrases, apologies, () -> hangUpAfter(response));
    response.feedFrom(run);
    return run;
  }

  /// A barge-in on this response, if it can still be heard. See [Responses#interrupt].
  void interrupt(long number, Runnable announceSpeech) {
    if (responses.isAudible(number)) {
      answerOwed = false;
      goodbyeCut = hangUpWanted;
      turnsSinceCut = 0;
      hangUpWanted = false;
      noteAnswerHeard();
      responses.interrupt(number, announceSpeech);
    }
  }

  void cancelAll() {
    hangUpWanted = false;
    noteAnswerHeard();
    responses.cancelAll();
  }

  /// A caller who cuts into every answer still has answers, unlike one who cuts into the wait.
  private void noteAnswerHeard() {
    Response active = responses.active();
    if (active != null && active.author() instanceof AgentRun run) {
      if (run.isBeingHeard()) {
        apologies.answered(active.createdMillis());
      } else if (run.awaitsProvider()
          && step.millis() - active.createdMillis() >= Failover.PATIENCE_MILLIS) {
        apologies.waitedInVain();
      }
    }
  }

  /// Ends the call after the agent's greeting, if any. That starts at once, since a push-to-talk
  /// device never asks for it.
  void reject() {
    if (phrases.areRecorded()) {
      greet("");
    }
    finalEnding = CallClient.Ending.AGENT_HUNG_UP;
  }

  private void hangUpAfter(Response response) {
    if (preparation != null && preparation.response().equals(response)) {
      preparation = preparation.thatHangsUp();
    } else {
      hangUpAfterReply();
    }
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
        addAnswer(awaitingText);
      }
      generate(responses.active(), awaitingText);
    } while (advanceActive() || (answerOwed && responses.hasRoom()));
    generate(responses.queued(), awaitingText);
    responses.background().forEach(response -> generate(response, awaitingText));
    responses.advanceOthers();
    advancePreparation();
    if (!isBusy()) {
      responses.resume();
      if (hangUpWanted || finalEnding != null) {
        step.endCall(requireNonNullElse(finalEnding, CallClient.Ending.AGENT_HUNG_UP), null);
      }
    }
  }

  /// Returns whether the active response has sent its last event.
  private boolean advanceActive() {
    Response finished = responses.advanceActive();
    if (finished == null) {
      return false;
    }
    boolean ofTurn = finished.request().context() == null;
    Problem failure = finished.failure();
    if (failure != null && !(finished.author() instanceof AgentRun run && run.isPhrase())) {
      apologies.failed(failure.kind(), ofTurn);
    } else if (ofTurn) {
      apologies.answered(finished.createdMillis());
    }
    return true;
  }

  private void generate(@Nullable Response response, boolean awaitingText) {
    if (response != null && response.author() == null) {
      response.noteProgress(); // Recognition has a deadline of its own.
      if (!awaitingText) {
        lastTurnAsked |= response.willSeeNewInput();
        newRun(response).start(Prompts.context(response.request(), conversation));
        preparePhrases();
      }
    }
  }
}
