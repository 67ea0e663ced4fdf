package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnPolicy.Admission;
import dev.antiphon.turn.TurnPolicy.Disposition;
import org.jspecify.annotations.Nullable;

/// The classification of one input's current text: a query in flight, or its outcome.
final class Classification {

  /// `stable` is whether the text was stable when the query was sent.
  record InFlight(long token, long askedMillis, boolean stable) {}

  /// How long the policy waits, what sound and text say together, and what the text says alone.
  record EndOfTurnWait(
      long waitMillis, Status status, Reason reason, Result text, Reason textReason) {}

  /// What the policy decided about speech over the assistant.
  record Ruling(Disposition disposition, boolean stable, Reason reason) {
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

  /// Forgets the query and its outcome. A late answer about older text then matches no token.
  void clear() {
    if (inFlight != null) {
      dispatcher.withdraw(inFlight.token());
    }
    inFlight = null;
    endOfTurnWait = null;
    ruling = null;
  }
}
