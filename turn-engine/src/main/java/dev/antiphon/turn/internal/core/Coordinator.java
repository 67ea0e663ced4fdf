package dev.antiphon.turn.internal.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.TurnSnapshot;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Decides who holds the floor in one call. The same events at the same times always give the same
/// decisions.
///
/// A step has two halves. The event updates the [TurnState]; then every rule reads that state and
/// decides whatever is due. So no rule depends on which event came last, and an event that is late,
/// repeated or out of order needs no case of its own.
public final class Coordinator {
  private final TurnState state;
  private final ClassifierQueries queries;
  private final InputTracker inputTracker;
  private final EndOfTurnRules endOfTurnRules;
  private final OverlapRules overlapRules;
  private final RecoveryRules recoveryRules;
  private final CommitRules commitRules;
  private final PauseRules pauseRules;
  private final ResponseRules responseRules;
  private final PreparationRules preparationRules;
  private int decided;

  public Coordinator(
      Tuning tuning,
      TurnPolicy policy,
      Consumer<TurnDecision> decisions,
      ClassifierQuery.Dispatcher dispatcher) {
    state =
        new TurnState(
            tuning,
            decision -> {
              decided++;
              decisions.accept(decision);
            });
    queries = new ClassifierQueries(state);
    endOfTurnRules = new EndOfTurnRules(state, policy, queries);
    overlapRules = new OverlapRules(state, policy, queries);
    inputTracker = new InputTracker(state, endOfTurnRules, dispatcher);
    recoveryRules = new RecoveryRules(state, endOfTurnRules);
    commitRules = new CommitRules(state);
    pauseRules = new PauseRules(state);
    responseRules = new ResponseRules(state);
    preparationRules = new PreparationRules(state);
  }

  public void step(TurnEvent event, long nowMillis) {
    state.timers.begin(nowMillis);
    note(event);
    int before;
    do { // One decision can make another due, or begin a wait.
      before = decided;
      state.timers.begin(nowMillis);
      decide();
    } while (decided != before);
  }

  public long deadlineMillis() {
    return state.timers.next();
  }

  public TurnSnapshot snapshot() {
    return state.snapshot();
  }

  /// Whether any input is still to be committed or discarded.
  public boolean hasInputs() {
    return !state.inputs.isEmpty();
  }

  private void note(TurnEvent event) {
    switch (event) {
      case TurnEvent.SpeechStarted started -> {
        inputTracker.speechStarted(started);
        endOfTurnRules.speechStarted();
      }
      case TurnEvent.SpeechStopped stopped -> {
        inputTracker.speechStopped(stopped);
        endOfTurnRules.speechStopped(stopped.sample());
      }
      case TurnEvent.PauseScored(long sample, double probability) ->
          endOfTurnRules.pauseScored(sample, probability);
      case TurnEvent.LanguageChosen(String language) -> state.language = language;
      case TurnEvent.Transcript(String text, boolean noteEndpoint) ->
          inputTracker.transcript(text, noteEndpoint);
      case TurnEvent.FinalTranscript(long id, String text) ->
          inputTracker.finalTranscript(id, text);
      case TurnEvent.TranscriptFailed(long id) -> inputTracker.transcriptFailed(id);
      case TurnEvent.InputsWithdrawn _ -> {
        inputTracker.withdrawAll();
        pauseRules.withdrawn();
      }
      case TurnEvent.ResponseStarted(long id) -> {
        responseRules.started(id);
        preparationRules.forget();
      }
      case TurnEvent.PlaybackProgress progress -> state.responses.progress(progress);
      case TurnEvent.ResponseEnded(long id) -> responseRules.ended(id);
      case TurnEvent.ResponseYielded(long id) -> responseRules.ended(id);
      case ClassifierAnswer answer -> noteAnswer(answer);
      default -> {} // A tick only moves time.
    }
  }

  private void noteAnswer(ClassifierAnswer answer) {
    UserInput input = queries.askedAbout(answer);
    if (input == null) {
      return;
    }
    Overlap overlap = input.overlap;
    boolean stable = requireNonNull(input.classification.inFlight).stable();
    switch (answer) {
      case ClassifierAnswer.EndOfTurn it when overlap == null ->
          endOfTurnRules.accept(input, it.result());
      case ClassifierAnswer.Interruption it when overlap != null ->
          overlapRules.accept(input, overlap, it.verdict(), stable);
      case ClassifierAnswer.Failed it when overlap == null ->
          endOfTurnRules.fail(input, it.cause());
      case ClassifierAnswer.Failed it -> overlapRules.fail(input, it.cause(), stable);
      default -> {} // It came from the wrong kind of classifier.
    }
  }

  private void decide() {
    responseRules.expire();
    responseRules.noteFirstAudio();
    commitRules.expireFinals();
    for (UserInput input : state.inputs) {
      judge(input);
    }
    pauseRules.updateHolds();
    UserInput open = state.open();
    Reason over = open == null ? null : reasonToClose(open);
    if (open != null && over != null && inputTracker.close(open, over)) {
      pauseRules.updateHolds();
    }
    commitRules.settle();
    pauseRules.apply();
    if (responseRules.respond()) {
      preparationRules.forget();
    }
    preparationRules.apply();
  }

  private void judge(UserInput input) {
    if (!input.transcript.hasWords() || input.failureReason != null) {
      return;
    }
    if (input.overlap == null) {
      endOfTurnRules.cancelUnheardResponse(input);
    } else if (!input.awaitsFinal()) {
      overlapRules.judge(input, input.overlap);
    }
  }

  private @Nullable Reason reasonToClose(UserInput input) {
    Reason judged = null;
    if (input.transcript.hasWords()) {
      judged =
          input.overlap == null
              ? endOfTurnRules.reasonToClose(input)
              : overlapRules.reasonToClose(input);
    }
    return judged != null ? judged : recoveryRules.reasonToClose(input);
  }
}
