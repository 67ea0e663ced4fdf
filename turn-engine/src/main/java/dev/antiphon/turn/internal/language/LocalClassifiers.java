package dev.antiphon.turn.internal.language;

import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;

/// The classifiers that need no model, key or network.
public final class LocalClassifiers {
  static final String SOURCE = "local";

  private LocalClassifiers() {}

  public static EndOfTurnClassifier endOfTurn() {
    return new LocalEndOfTurn();
  }

  public static InterruptionClassifier interruption() {
    return new LocalInterruption();
  }
}
