package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.InputState;
import dev.antiphon.turn.InputState.Boundary;
import dev.antiphon.turn.TurnDecision.Reason;
import org.jspecify.annotations.Nullable;

/// Numbers the questions for classifiers, and finds the input that an answer is still about.
final class Inquiries {
  private final Floor floor;
  private long lastToken;

  Inquiries(Floor floor) {
    this.floor = floor;
  }

  void askEndOfTurn(Input input, String text, boolean joined) {
    var kind = Question.Kind.END_OF_TURN;
    input.evidence.ask(
        new Question(++lastToken, kind, text, joined, "", state(input)), floor.now());
  }

  void askInterruption(Input input, String heard) {
    var kind = Question.Kind.INTERRUPTION;
    String text = input.wording.own();
    input.evidence.ask(
        new Question(++lastToken, kind, text, false, heard, state(input)), floor.now());
  }

  private InputState state(Input input) {
    Boundary open = floor.isStable(input) ? Boundary.SENTENCE_END : Boundary.PARTIAL;
    return input.voice.describe(
        input.wording.revision(),
        input.wording.isFinal() ? Boundary.FINAL : open,
        floor.snapshot().state(),
        floor.now());
  }

  @Nullable Input askedAbout(Answer answer) {
    for (Input input : floor.inputs) {
      Evidence.Pending pending = input.evidence.pending;
      if (pending != null && pending.token() == answer.token()) {
        return input;
      }
    }
    return null;
  }

  boolean isOverdue(Input input, Tunable timeout) {
    Evidence.Pending pending = input.evidence.pending;
    return pending != null && floor.elapsed(pending.askedMillis(), timeout);
  }

  /// A classifier's answer as a reason. Whole percents read the same in every locale.
  static Reason cite(Why why, String source, Why said, double confidence) {
    return why.because(source + ": " + said.code() + ", " + Math.round(confidence * 100) + "%");
  }
}
