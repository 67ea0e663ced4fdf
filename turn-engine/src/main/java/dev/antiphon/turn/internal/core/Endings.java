package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnPolicy;
import org.jspecify.annotations.Nullable;

/// Decides when an input that overlaps nothing is over.
final class Endings {
  private static final Result UNFINISHED = new Result(Status.INCOMPLETE, 1, 0, "coordinator");
  private static final Result UNKNOWN = new Result(Status.UNCERTAIN, 0, 0, "classifier_error");

  private final Floor floor;
  private final TurnPolicy policy;
  private final Inquiries inquiries;

  Endings(Floor floor, TurnPolicy policy, Inquiries inquiries) {
    this.floor = floor;
    this.policy = policy;
    this.inquiries = inquiries;
  }

  /// The user had the floor first, so their words cancel a response that has not been heard.
  void claimFloor(Input input) {
    input.hasSomethingToStop |= floor.replies.running() != null;
    if (input.isEarlyStop()) {
      input.askedForSilence |= floor.isStable(input);
      floor.yieldTo(input, Why.STOP.because("exact phrase"));
    } else {
      floor.yieldTo(input, Why.CONTINUATION.because("words before the first audio"));
    }
  }

  /// Asks the classifier when it is time to, and says why the open input is over if it is.
  @Nullable Reason reasonToClose(Input input) {
    if (input.isEarlyStop()) {
      return floor.isAtRest(input) ? Why.STOP.because("exact phrase") : null;
    }
    if (input.evidence.isEmpty() && floor.isStable(input)) {
      inquiries.askEndOfTurn(input, wholeTurn(), floor.turn.inputId != 0);
    }
    if (inquiries.isOverdue(input, Tunable.END_OF_TURN_TIMEOUT)) {
      input.evidence.clear();
      fail(input, "timeout");
    }
    Evidence.Ending ending = input.evidence.ending;
    boolean over =
        ending != null
            && floor.isAtRest(input)
            && floor.timers.elapsed(input.quietSinceMillis(), ending.waitMillis());
    return ending != null && over ? ending.reason() : null;
  }

  /// A continuation is judged with what it continues: "Paris" finishes "I want to fly to".
  private String wholeTurn() {
    String text = floor.turn.text;
    for (Input input : floor.inputs) {
      if (input.wording.hasWords() && (input.closedFor == null || !input.askedForSilence)) {
        text = Texts.join(text, input.wording.text().strip());
      }
    }
    return text;
  }

  void accept(Input input, Result result) {
    Why said = why(result.status());
    boolean sure = result.confidence() >= floor.tuning.get(Tunable.END_OF_TURN_CONFIDENCE);
    Result counted =
        sure
            ? result
            : new Result(
                Status.UNCERTAIN, result.confidence(), result.waitMillis(), result.source());
    Reason reason =
        Inquiries.cite(why(counted.status()), result.source(), said, result.confidence());
    floor.decide(new TurnDecision.EndOfTurnObserved(input.id, reason));
    conclude(input, counted, reason);
  }

  void fail(Input input, String cause) {
    conclude(input, UNKNOWN, Why.CLASSIFIER_FAILED.because(cause));
  }

  private void conclude(Input input, Result result, Reason reason) {
    input.evidence.pending = null;
    input.evidence.ending = new Evidence.Ending(waitMillis(input, result), reason);
  }

  /// How long after its stop the input would be over, assuming the worst of unjudged text.
  long patienceMillis(Input input) {
    Evidence.Ending ending = input.evidence.ending;
    return ending == null || input.wording.isBehind()
        ? waitMillis(input, UNFINISHED)
        : ending.waitMillis();
  }

  private long waitMillis(Input input, Result result) {
    Tuning tuning = floor.tuning;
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

  private static Why why(Status status) {
    return switch (status) {
      case COMPLETE -> Why.COMPLETE;
      case INCOMPLETE -> Why.INCOMPLETE;
      case UNCERTAIN -> Why.UNCERTAIN;
    };
  }
}
