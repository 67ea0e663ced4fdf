package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnPolicy.Admission;
import dev.antiphon.turn.TurnPolicy.Disposition;
import org.jspecify.annotations.Nullable;

/// What is known of one input's current text: a question in flight, or what came of it.
final class Evidence {

  /// A question in flight. `stable` is the boundary that it was asked on.
  record Pending(long token, long askedMillis, boolean stable) {}

  /// How long the policy waits after an end-of-turn result.
  record Ending(long waitMillis, Reason reason) {}

  /// What the policy makes of an overlap.
  record Ruling(Why why, Disposition disposition, boolean stable, Reason reason) {
    boolean admits(Admission admission) {
      return disposition.admission() == admission;
    }

    boolean takesFloor() {
      return disposition.stopResponse() || admits(Admission.NOW);
    }
  }

  private final Question.Asker asker;
  @Nullable Pending pending;
  @Nullable Ending ending;
  @Nullable Ruling ruling;

  Evidence(Question.Asker asker) {
    this.asker = asker;
  }

  void ask(Question question, long now) {
    clear();
    pending = new Pending(question.token(), now, question.state().isStable());
    asker.ask(question);
  }

  boolean isEmpty() {
    return pending == null && ending == null && ruling == null;
  }

  /// Voids all of it. The token goes too, so an answer about older text matches nothing.
  void clear() {
    if (pending != null) {
      asker.withdraw(pending.token());
    }
    pending = null;
    ending = null;
    ruling = null;
  }
}
