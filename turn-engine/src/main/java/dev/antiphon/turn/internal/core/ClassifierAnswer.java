package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnEvent;

/// A classifier's answer to a [ClassifierQuery]. It enters the core like any event, so it can be
/// replayed.
public sealed interface ClassifierAnswer extends TurnEvent {
  long token();

  /// The end-of-turn classifier's result.
  record EndOfTurn(long token, EndOfTurnClassifier.Result result) implements ClassifierAnswer {}

  /// The interruption classifier's verdict.
  record Interruption(long token, InterruptionClassifier.Verdict verdict)
      implements ClassifierAnswer {}

  /// Either classifier threw.
  record Failed(long token, String cause) implements ClassifierAnswer {}
}
