package dev.antiphon.turn.internal.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.turn.InterruptionClassifier.Label;
import dev.antiphon.turn.InterruptionClassifier.Verdict;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.TurnPolicy.Admission;
import dev.antiphon.turn.TurnPolicy.Disposition;
import dev.antiphon.turn.internal.core.Evidence.Ruling;
import dev.antiphon.turn.internal.language.PhraseRules.Match;
import org.jspecify.annotations.Nullable;

/// Judges words spoken over the assistant: exact phrases first, then the classifier.
final class Overlaps {
  /// Text that is still coming is judged once it rests this long, or has grown by this much.
  private static final long SETTLE_MILLIS = 320;

  private static final int GROWTH = 24;

  private static final Disposition AFTER_THE_QUESTION = new Disposition(false, Admission.LATER);

  private final Floor floor;
  private final TurnPolicy policy;
  private final Inquiries inquiries;

  Overlaps(Floor floor, TurnPolicy policy, Inquiries inquiries) {
    this.floor = floor;
    this.policy = policy;
    this.inquiries = inquiries;
  }

  /// Seeks a ruling on the input's words, and stops the response if the ruling says so.
  void judge(Input input, Overlap overlap) {
    Evidence evidence = input.evidence;
    boolean stable = floor.isStable(input);
    if (stable && isProvisional(evidence)) {
      evidence.clear();
    }
    if (evidence.isEmpty()) {
      seekRuling(input, overlap, stable);
    }
    if (inquiries.isOverdue(input, Tunable.INTERRUPTION_TIMEOUT)) {
      evidence.clear();
      fail(input, "timeout", stable);
    }
    Ruling ruling = evidence.ruling;
    if (ruling != null
        && (ruling.disposition().stopResponse()
            || (ruling.takesFloor() && floor.isAtRest(input)))) {
      floor.yieldTo(input, ruling.reason());
    }
  }

  /// Whether the classifier was asked in mid-speech, and might say otherwise at the end of it.
  private static boolean isProvisional(Evidence evidence) {
    if (evidence.pending != null) {
      return !evidence.pending.stable();
    }
    Ruling ruling = evidence.ruling;
    return ruling != null && !ruling.stable() && !ruling.disposition().stopResponse();
  }

  private void seekRuling(Input input, Overlap overlap, boolean stable) {
    Wording wording = input.wording;
    Match match = wording.match();
    if (match == Match.STOP || (match == Match.AMBIGUOUS_STOP && stable)) {
      rule(input, new Verdict(Label.STOP, 1, "rule"), stable, Why.STOP.because("exact phrase"));
    } else if (match == Match.BACKCHANNEL && stable && !Texts.holdsQuestion(overlap.heard)) {
      Reason reason = Why.BACKCHANNEL.because("exact phrase");
      if (overlap.duringQuestion) {
        keepAsAnswer(input, reason);
      } else {
        rule(input, new Verdict(Label.BACKCHANNEL, 1, "rule"), true, reason);
      }
    } else if (stable || isWorthAskingEarly(wording, overlap)) {
      overlap.judgedLength = Texts.length(wording.own());
      inquiries.askInterruption(input, overlap.heard);
    }
  }

  private boolean isWorthAskingEarly(Wording wording, Overlap overlap) {
    if (wording.match() != Match.NONE || wording.couldBeBackchannel()) {
      return false;
    }
    // A batch recogniser's text rests because it is out of date, not because the user has paused.
    return Texts.length(wording.own()) - overlap.judgedLength >= GROWTH
        || (!wording.isBehind() && floor.timers.elapsed(wording.revisedMillis(), SETTLE_MILLIS));
  }

  void accept(Input input, Overlap overlap, Verdict verdict, boolean stable) {
    Label label = counted(verdict, stable, overlap);
    Reason reason =
        Inquiries.cite(why(label), verdict.source(), why(verdict.label()), verdict.confidence());
    floor.decide(new TurnDecision.InterruptionObserved(input.id, reason));
    if (verdict.label() == Label.BACKCHANNEL && stable && overlap.duringQuestion) {
      keepAsAnswer(input, reason);
    } else {
      rule(input, new Verdict(label, verdict.confidence(), verdict.source()), stable, reason);
    }
  }

  private Label counted(Verdict verdict, boolean stable, Overlap overlap) {
    if (verdict.confidence() < floor.tuning.get(Tunable.INTERRUPTION_CONFIDENCE)) {
      return Label.UNCERTAIN;
    }
    if (verdict.label() != Label.BACKCHANNEL) {
      return verdict.label();
    }
    // Once the reply has been stopped there is nothing to gain by dropping the user's words.
    boolean safeToDrop =
        stable
            && verdict.confidence() >= floor.tuning.get(Tunable.BACKCHANNEL_CONFIDENCE)
            && !overlap.reply.wasYielded();
    return safeToDrop ? Label.BACKCHANNEL : Label.UNCERTAIN;
  }

  void fail(Input input, String cause, boolean stable) {
    var verdict = new Verdict(Label.UNCERTAIN, 0, "fallback");
    rule(input, verdict, stable, Why.CLASSIFIER_FAILED.because(cause));
  }

  /// "Yes" over the end of a question answers it. The question plays out first, or history, which
  /// holds only whole sentences, would have the answer without it.
  private static void keepAsAnswer(Input input, Reason asBackchannel) {
    Reason reason = Why.EARLY_ANSWER.because(asBackchannel.evidence());
    input.evidence.pending = null;
    input.evidence.ruling = new Ruling(Why.EARLY_ANSWER, AFTER_THE_QUESTION, true, reason);
  }

  private void rule(Input input, Verdict verdict, boolean stable, Reason reason) {
    var ruling = new Ruling(why(verdict.label()), policy.dispose(verdict), stable, reason);
    input.evidence.pending = null;
    input.evidence.ruling = ruling;
    input.askedForSilence |= ruling.takesFloor() && ruling.admits(Admission.NEVER);
    requireNonNull(input.overlap).talkedOver =
        !ruling.takesFloor() && verdict.label() != Label.BACKCHANNEL;
  }

  /// Why the open input is over, if it is. Even a backchannel gets its final: the partial text may
  /// lack the "but how much?" that follows.
  @Nullable Reason reasonToClose(Input input) {
    Ruling ruling = input.evidence.ruling;
    if (ruling == null || !floor.isAtRest(input)) {
      return null;
    }
    return !ruling.takesFloor() || floor.isClear() ? ruling.reason() : null;
  }

  private static Why why(Label label) {
    return switch (label) {
      case BACKCHANNEL -> Why.BACKCHANNEL;
      case STOP -> Why.STOP;
      case CORRECTION -> Why.CORRECTION;
      case INTERRUPT -> Why.INTERRUPT;
      case IGNORE -> Why.IGNORE;
      case UNCERTAIN -> Why.UNCERTAIN;
    };
  }
}
