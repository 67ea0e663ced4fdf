package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnPolicy.Admission;
import dev.antiphon.turn.TurnPolicy.Disposition;
import org.jspecify.annotations.Nullable;

/// What is known of one input's current text: a question in flight, or what came of it.
final class Classification {

  /// A question in flight. `stable` is the boundary that it was asked on.
  record InFlight(long token, long askedMillis, boolean stable) {}

  /// How long the policy waits after an end-of-turn result.
  record EndOfTurnWait(long waitMillis, Reason reason) {}

  /// What the policy makes of an overlap.
  record Ruling(ReasonCode code, Disposition disposition, boolean stable, Reason reason) {
    boolean admits(Admission admission) {
      return disposition.admission() == admission;
    }

    boolean takesFloor() {
      return disposition.stopResponse() || admits(Admission.NOW);
    }
  }

  private final ClassifierQuery.Dispatcher dispatcher;
  @Nullable InFlight inFlight;
  @Nullable EndOfTurnWait endOfTurnWait;
  @Nullable Ruling ruling;

  Classification(ClassifierQuery.Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  void ask(ClassifierQuery query, long now) {
    clear();
    inFlight = new InFlight(query.token(), now, query.state().isStable());
    dispatcher.ask(query);
  }

  boolean isEmpty() {
    return inFlight == null && endOfTurnWait == null && ruling == null;
  }

  /// Voids all of it. The token goes too, so an answer about older text matches nothing.
  void clear() {
    if (inFlight != null) {
      dispatcher.withdraw(inFlight.token());
    }
    inFlight = null;
    endOfTurnWait = null;
    ruling = null;
  }
}
