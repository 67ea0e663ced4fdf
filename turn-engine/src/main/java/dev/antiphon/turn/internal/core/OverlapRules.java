package dev.antiphon.turn.internal.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.turn.InterruptionClassifier.Label;
import dev.antiphon.turn.InterruptionClassifier.Verdict;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.TurnPolicy.Admission;
import dev.antiphon.turn.TurnPolicy.Disposition;
import dev.antiphon.turn.internal.core.Classification.Ruling;
import dev.antiphon.turn.internal.language.PhraseRules.Match;
import org.jspecify.annotations.Nullable;

/// Judges words spoken over the assistant: exact phrases first, then the classifier.
final class OverlapRules {
  /// Partial text is classified once it is unchanged for this long, or has grown by this much.
  private static final long SETTLE_MILLIS = 320;

  private static final int GROWTH = 24;

  private static final Disposition AFTER_THE_QUESTION = new Disposition(false, Admission.LATER);

  private final TurnState state;
  private final TurnPolicy policy;
  private final ClassifierQueries queries;

  OverlapRules(TurnState state, TurnPolicy policy, ClassifierQueries queries) {
    this.state = state;
    this.policy = policy;
    this.queries = queries;
  }

  /// Seeks a ruling on the input's words, and stops the response if the ruling says so.
  void judge(UserInput input, Overlap overlap) {
    Classification classification = input.classification;
    boolean stable = state.isStable(input);
    if (stable && isProvisional(classification)) {
      classification.clear();
    }
    if (classification.isEmpty()) {
      seekRuling(input, overlap, stable);
    }
    if (queries.isOverdue(input, Tunable.INTERRUPTION_TIMEOUT)) {
      classification.clear();
      fail(input, "timeout", stable);
    }
    Ruling ruling = classification.ruling;
    if (ruling != null
        && (ruling.disposition().stopResponse()
            || (ruling.takesFloor() && state.hasStoppedWithText(input)))) {
      state.yieldTo(input, ruling.reason());
    }
  }

  /// Whether the classifier was asked in mid-speech, and might say otherwise at the end of it.
  private static boolean isProvisional(Classification classification) {
    if (classification.inFlight != null) {
      return !classification.inFlight.stable();
    }
    Ruling ruling = classification.ruling;
    return ruling != null && !ruling.stable() && !ruling.disposition().stopResponse();
  }

  private void seekRuling(UserInput input, Overlap overlap, boolean stable) {
    InputText transcript = input.transcript;
    Match match = transcript.match();
    if (match == Match.STOP || (match == Match.AMBIGUOUS_STOP && stable)) {
      rule(input, new Verdict(Label.STOP, 1, "rule"), stable, ReasonCode.STOP_PHRASE);
    } else if (match == Match.BACKCHANNEL && stable && !TextOps.containsQuestion(overlap.heard)) {
      Reason reason = ReasonCode.BACKCHANNEL.because("exact phrase");
      if (overlap.duringQuestion) {
        keepAsAnswer(input, reason);
      } else {
        rule(input, new Verdict(Label.BACKCHANNEL, 1, "rule"), true, reason);
      }
    } else if (stable || isWorthAskingEarly(transcript, overlap)) {
      overlap.judgedLength = TextOps.length(transcript.withoutEcho());
      queries.askInterruption(input, overlap.heard);
    }
  }

  private boolean isWorthAskingEarly(InputText transcript, Overlap overlap) {
    if (transcript.match() != Match.NONE || transcript.couldBeBackchannel()) {
      return false;
    }
    // A batch recogniser's text may be unchanged only because it lags the speech.
    return TextOps.length(transcript.withoutEcho()) - overlap.judgedLength >= GROWTH
        || (!transcript.lagsSpeech()
            && state.timers.elapsed(transcript.revisedMillis(), SETTLE_MILLIS));
  }

  void accept(UserInput input, Overlap overlap, Verdict verdict, boolean stable) {
    Label label = counted(verdict, stable, overlap);
    Reason reason =
        ClassifierQueries.reasonFor(
            code(label), verdict.source(), code(verdict.label()), verdict.confidence());
    state.decide(new TurnDecision.InterruptionObserved(input.id, reason));
    if (verdict.label() == Label.BACKCHANNEL && stable && overlap.duringQuestion) {
      keepAsAnswer(input, reason);
    } else {
      rule(input, new Verdict(label, verdict.confidence(), verdict.source()), stable, reason);
    }
  }

  private Label counted(Verdict verdict, boolean stable, Overlap overlap) {
    if (verdict.confidence() < state.tuning.get(Tunable.INTERRUPTION_CONFIDENCE)) {
      return Label.UNCERTAIN;
    }
    if (verdict.label() != Label.BACKCHANNEL) {
      return verdict.label();
    }
    // Once the response has been stopped there is nothing to gain by dropping the user's words.
    boolean safeToDrop =
        stable
            && verdict.confidence() >= state.tuning.get(Tunable.BACKCHANNEL_CONFIDENCE)
            && !overlap.response.wasYielded();
    return safeToDrop ? Label.BACKCHANNEL : Label.UNCERTAIN;
  }

  void fail(UserInput input, String cause, boolean stable) {
    var verdict = new Verdict(Label.UNCERTAIN, 0, "fallback");
    rule(input, verdict, stable, ReasonCode.CLASSIFIER_FAILED.because(cause));
  }

  /// "Yes" over the end of a question answers it. The question plays out first, or history, which
  /// holds only whole sentences, would have the answer without it.
  private static void keepAsAnswer(UserInput input, Reason asBackchannel) {
    Reason reason = ReasonCode.EARLY_ANSWER.because(asBackchannel.evidence());
    input.classification.inFlight = null;
    input.classification.ruling = new Ruling(AFTER_THE_QUESTION, true, reason);
  }

  private void rule(UserInput input, Verdict verdict, boolean stable, Reason reason) {
    var ruling = new Ruling(policy.dispose(verdict), stable, reason);
    input.classification.inFlight = null;
    input.classification.ruling = ruling;
    input.askedForSilence |= ruling.takesFloor() && ruling.admits(Admission.NEVER);
    requireNonNull(input.overlap).talkedOver =
        !ruling.takesFloor() && verdict.label() != Label.BACKCHANNEL;
  }

  /// Why the open input is over, or null. Even a backchannel waits for its final transcript: the
  /// partial text may lack the "but how much?" that follows.
  @Nullable Reason reasonToClose(UserInput input) {
    Ruling ruling = input.classification.ruling;
    if (ruling == null || !state.hasStoppedWithText(input) || PauseRules.awaitsMore(state, input)) {
      return null;
    }
    return !ruling.takesFloor() || state.responsesHaveStopped() ? ruling.reason() : null;
  }

  private static ReasonCode code(Label label) {
    return switch (label) {
      case BACKCHANNEL -> ReasonCode.BACKCHANNEL;
      case STOP -> ReasonCode.STOP;
      case CORRECTION -> ReasonCode.CORRECTION;
      case INTERRUPT -> ReasonCode.INTERRUPT;
      case IGNORE -> ReasonCode.IGNORE;
      case UNCERTAIN -> ReasonCode.UNCERTAIN;
    };
  }
}
