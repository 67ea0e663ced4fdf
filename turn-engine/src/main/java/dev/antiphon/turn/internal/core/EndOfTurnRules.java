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

  /// The longest pause of a client's that leaves the votes' waits as they are.
  private static final double USUAL_LONGEST_PAUSE_MILLIS = 4_000;

  /// The sound has at least this long to come, however eager the client is.
  private static final long SCORING_MILLIS = 100;

  private final TurnState state;
  private final TurnPolicy policy;
  private final ClassifierQueries queries;

  /// Where the latest pause began, and the probability by its sound that it ends the turn.
  private long pauseSample = -1;

  private double pauseScore = Double.NaN;

  EndOfTurnRules(TurnState state, TurnPolicy policy, ClassifierQueries queries) {
    this.state = state;
    this.policy = policy;
    this.queries = queries;
  }

  void speechStarted() {
    pauseSample = -1;
    pauseScore = Double.NaN;
  }

  void speechStopped(long sample) {
    if (sample != pauseSample) {
      pauseSample = sample;
      pauseScore = Double.NaN;
    }
    reconsider();
  }

  void pauseScored(long sample, double probability) {
    if (sample == pauseSample) {
      pauseScore = probability;
      reconsider();
    }
  }

  private void reconsider() {
    UserInput input = state.open();
    EndOfTurnWait wait = input == null ? null : input.classification.endOfTurnWait;
    if (input != null && wait != null && state.tuning.is(Tunable.SCORES_PAUSES)) {
      conclude(input, wait.text(), wait.textReason());
    }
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

  private void conclude(UserInput input, Result text, Reason textReason) {
    boolean scored = state.tuning.is(Tunable.SCORES_PAUSES) && input.voice.hasStopped();
    Votes votes = scored ? Votes.of(text, pauseScore) : null;
    Result result = text;
    Reason reason = textReason;
    long configured = textWaitMillis(input, text.status());
    if (votes != null) {
      long suggested = text.status() == Status.COMPLETE ? 0 : text.waitMillis();
      result = new Result(votes.status(), text.confidence(), suggested, text.source());
      reason =
          code(votes.status())
              .because(textReason.evidence() + "; sound: " + Math.round(pauseScore * 100) + "%");
      configured = voteWaitMillis(input, votes.waitFactor());
    } else if (scored) { // No vote could end the turn sooner, so the sound has this long to come.
      configured = Math.max(configured, Math.max(SCORING_MILLIS, voteWaitMillis(input, 1)));
    }
    input.classification.inFlight = null;
    input.classification.endOfTurnWait =
        new EndOfTurnWait(
            waitMillis(input, result, configured), result.status(), reason, text, textReason);
  }

  /// The wait after the input's speech stops. Text that is not classified yet counts as unfinished.
  long longestWaitMillis(UserInput input) {
    EndOfTurnWait wait = input.classification.endOfTurnWait;
    return wait == null || input.transcript.lagsSpeech()
        ? waitMillis(input, UNFINISHED, textWaitMillis(input, Status.INCOMPLETE))
        : wait.waitMillis();
  }

  private long textWaitMillis(UserInput input, Status status) {
    return switch (status) {
      case COMPLETE -> 0;
      case UNCERTAIN -> state.tuning.millis(Tunable.UNCERTAIN_WAIT);
      case INCOMPLETE ->
          state.tuning.is(Tunable.LONGEST_PAUSE)
              ? limitMillis(input)
              : state.tuning.millis(Tunable.INCOMPLETE_WAIT);
    };
  }

  /// It counts from the end of speech, which the detector reports a little later.
  private long voteWaitMillis(UserInput input, double factor) {
    Tuning tuning = state.tuning;
    double eagerness =
        tuning.is(Tunable.LONGEST_PAUSE)
            ? tuning.get(Tunable.LONGEST_PAUSE) / USUAL_LONGEST_PAUSE_MILLIS
            : 1;
    long millis = Math.round(tuning.get(Tunable.VOTE_WAIT) * eagerness * factor);
    return Math.clamp(
        millis - input.voice.detectorMillis(), 0, textWaitMillis(input, Status.INCOMPLETE));
  }

  private long limitMillis(UserInput input) {
    return state.tuning.is(Tunable.LONGEST_PAUSE)
        ? Math.max(0, state.tuning.millis(Tunable.LONGEST_PAUSE) - input.voice.detectorMillis())
        : Tunable.HOUR_MILLIS;
  }

  private long waitMillis(UserInput input, Result result, long configuredMillis) {
    return Math.clamp(policy.waitMillis(result, configuredMillis), 0, limitMillis(input));
  }

  private static ReasonCode code(Status status) {
    return switch (status) {
      case COMPLETE -> ReasonCode.COMPLETE;
      case INCOMPLETE -> ReasonCode.INCOMPLETE;
      case UNCERTAIN -> ReasonCode.UNCERTAIN;
    };
  }
}
