package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.internal.core.Classification.EndOfTurnWait;
import org.jspecify.annotations.Nullable;

/// Decides when the user has finished an input that did not begin over the assistant's voice.
final class EndOfTurnRules {
  private static final Result UNFINISHED = new Result(Status.INCOMPLETE, 1, 0, "coordinator");
  private static final Result UNKNOWN = new Result(Status.UNCERTAIN, 0, 0, "classifier_error");

  private final TurnState state;
  private final TurnPolicy policy;
  private final ClassifierQueries queries;

  EndOfTurnRules(TurnState state, TurnPolicy policy, ClassifierQueries queries) {
    this.state = state;
    this.policy = policy;
    this.queries = queries;
  }

  /// The user spoke before the response's first audio, so their words cancel it.
  void cancelUnheardResponse(UserInput input) {
    input.hasSomethingToStop |= state.responses.running() != null;
    if (input.isEarlyStop()) {
      input.askedForSilence |= state.isStable(input);
      state.yieldTo(input, ReasonCode.STOP_PHRASE);
    } else {
      state.yieldTo(input, ReasonCode.CONTINUATION.because("words before the first audio"));
    }
  }

  /// Asks the classifier once the text is stable. Returns why the open input is over, or null.
  @Nullable Reason reasonToClose(UserInput input) {
    if (input.isEarlyStop()) {
      return state.hasStoppedWithText(input) ? ReasonCode.STOP_PHRASE : null;
    }
    if (input.classification.isEmpty() && state.isStable(input)) {
      queries.askEndOfTurn(input, wholeTurnText(), state.turn.inputId != 0);
    }
    if (queries.isOverdue(input, Tunable.END_OF_TURN_TIMEOUT)) {
      input.classification.clear();
      fail(input, "timeout");
    }
    EndOfTurnWait wait = input.classification.endOfTurnWait;
    if (wait == null || !state.hasStoppedWithText(input)) {
      return null;
    }
    return state.timers.elapsed(input.quietSinceMillis(), wait.waitMillis()) ? wait.reason() : null;
  }

  /// A continuation is judged with what it continues: "Paris" finishes "I want to fly to".
  private String wholeTurnText() {
    String text = state.turn.text;
    for (UserInput input : state.inputs) {
      if (input.transcript.hasWords() && (input.closeReason == null || !input.askedForSilence)) {
        text = TextOps.join(text, input.transcript.text().strip());
      }
    }
    return text;
  }

  void accept(UserInput input, Result result) {
    ReasonCode said = code(result.status());
    boolean sure = result.confidence() >= state.tuning.get(Tunable.END_OF_TURN_CONFIDENCE);
    Result counted =
        sure
            ? result
            : new Result(
                Status.UNCERTAIN, result.confidence(), result.waitMillis(), result.source());
    Reason reason =
        ClassifierQueries.reasonFor(
            code(counted.status()), result.source(), said, result.confidence());
    state.decide(new TurnDecision.EndOfTurnObserved(input.id, reason));
    conclude(input, counted, reason);
  }

  void fail(UserInput input, String cause) {
    conclude(input, UNKNOWN, ReasonCode.CLASSIFIER_FAILED.because(cause));
  }

  private void conclude(UserInput input, Result result, Reason reason) {
    input.classification.inFlight = null;
    input.classification.endOfTurnWait = new EndOfTurnWait(waitMillis(input, result), reason);
  }

  /// The wait after the input's speech stops. Text that is not classified yet counts as unfinished.
  long longestWaitMillis(UserInput input) {
    EndOfTurnWait wait = input.classification.endOfTurnWait;
    return wait == null || input.transcript.lagsSpeech()
        ? waitMillis(input, UNFINISHED)
        : wait.waitMillis();
  }

  private long waitMillis(UserInput input, Result result) {
    Tuning tuning = state.tuning;
    boolean clientChose = tuning.is(Tunable.LONGEST_PAUSE);
    long longest =
        clientChose
            ? Math.max(0, tuning.millis(Tunable.LONGEST_PAUSE) - input.voice.detectorMillis())
            : Tunable.HOUR_MILLIS;
    long configured =
        switch (result.status()) {
          case COMPLETE -> 0;
          case UNCERTAIN -> tuning.millis(Tunable.UNCERTAIN_WAIT);
          case INCOMPLETE -> clientChose ? longest : tuning.millis(Tunable.INCOMPLETE_WAIT);
        };
    return Math.clamp(policy.waitMillis(result, configured), 0, longest);
  }

  private static ReasonCode code(Status status) {
    return switch (status) {
      case COMPLETE -> ReasonCode.COMPLETE;
      case INCOMPLETE -> ReasonCode.INCOMPLETE;
      case UNCERTAIN -> ReasonCode.UNCERTAIN;
    };
  }
}
