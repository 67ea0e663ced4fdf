package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.InputState;
import dev.antiphon.turn.InputState.Boundary;
import dev.antiphon.turn.TurnDecision.Reason;
import org.jspecify.annotations.Nullable;

/// Numbers the queries for classifiers, and finds the input that an answer belongs to.
final class ClassifierQueries {
  private final TurnState state;
  private long lastToken;

  ClassifierQueries(TurnState state) {
    this.state = state;
  }

  void askEndOfTurn(UserInput input, String text, boolean joined) {
    var kind = ClassifierQuery.Kind.END_OF_TURN;
    input.classification.ask(
        new ClassifierQuery(++lastToken, kind, text, joined, "", describe(input)), state.now());
  }

  void askInterruption(UserInput input, String heard) {
    var kind = ClassifierQuery.Kind.INTERRUPTION;
    String text = input.transcript.withoutEcho();
    input.classification.ask(
        new ClassifierQuery(++lastToken, kind, text, false, heard, describe(input)), state.now());
  }

  private InputState describe(UserInput input) {
    Boundary open = state.isStable(input) ? Boundary.SENTENCE_END : Boundary.PARTIAL;
    return input.voice.describe(
        input.transcript.revision(),
        input.transcript.isFinal() ? Boundary.FINAL : open,
        state.snapshot().state(),
        state.language,
        state.now());
  }

  @Nullable UserInput askedAbout(ClassifierAnswer answer) {
    for (UserInput input : state.inputs) {
      Classification.InFlight inFlight = input.classification.inFlight;
      if (inFlight != null && inFlight.token() == answer.token()) {
        return input;
      }
    }
    return null;
  }

  boolean isOverdue(UserInput input, Tunable timeout) {
    Classification.InFlight inFlight = input.classification.inFlight;
    return inFlight != null && state.elapsed(inFlight.askedMillis(), timeout);
  }

  /// A classifier's answer as a reason. Whole percents read the same in every locale.
  static Reason reasonFor(ReasonCode code, String source, ReasonCode said, double confidence) {
    return code.because(source + ": " + said.code() + ", " + Math.round(confidence * 100) + "%");
  }
}
