package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.TurnDecision;
import org.jspecify.annotations.Nullable;

/// Has the answer to a turn made during the wait for its end, and dropped if the turn goes on.
final class PreparationRules {
  /// Bounds what one turn can waste.
  private static final int MAX_FOR_AN_INPUT = 3;

  private final TurnState state;

  /// The input whose answer is being prepared, and the text that it answers.
  private @Nullable UserInput prepared;

  private String text = "";
  private long lastInputId;
  private int count;

  PreparationRules(TurnState state) {
    this.state = state;
  }

  /// A response has been asked for or has started. The call has taken the prepared one, or dropped
  /// it.
  void forget() {
    prepared = null;
  }

  void apply() {
    ReasonCode stale = prepared == null ? null : whyStale(prepared);
    if (prepared != null && stale != null) {
      state.decide(new TurnDecision.DropPrepared(prepared.id, stale.because("")));
      prepared = null;
    }
    UserInput open = state.open();
    Classification.EndOfTurnWait wait = open == null ? null : open.classification.endOfTurnWait;
    if (prepared == null && open != null && wait != null && isWorthPreparing(open, wait)) {
      count = open.id == lastInputId ? count + 1 : 1;
      lastInputId = open.id;
      prepared = open;
      text = open.transcript.text();
      state.decide(new TurnDecision.Prepare(open.id, text, wait.reason()));
    }
  }

  private @Nullable ReasonCode whyStale(UserInput input) {
    UserInput open = state.open();
    if (open != null && (open.id != input.id || open.voice.isActive())) {
      return ReasonCode.SPEECH;
    }
    if (open != null && !TextOps.sameWords(open.transcript.text(), text)) {
      return ReasonCode.TEXT;
    }
    return state.inputs.contains(input) || state.turn.respondReason != null
        ? null
        : ReasonCode.WITHDRAWN;
  }

  private boolean isWorthPreparing(UserInput input, Classification.EndOfTurnWait wait) {
    return state.tuning.is(Tunable.PREPARES_RESPONSES)
        && state.tuning.is(Tunable.CREATES_RESPONSES)
        && (input.id != lastInputId || count < MAX_FOR_AN_INPUT)
        && wait.status() != EndOfTurnClassifier.Status.INCOMPLETE
        && state.inputs.size() == 1
        && state.responses.live() == null
        && !state.turn.awaitsResponse()
        && !input.isEarlyStop()
        && state.hasStoppedWithText(input);
  }
}
