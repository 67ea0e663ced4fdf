package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import org.jspecify.annotations.Nullable;

/// What the text and the sound of a pause say of whether the turn is over. Each has one vote, and a
/// text that is uncertain gives half of its own.
///
/// @param against from 0 to 2
record Votes(double against) {
  /// A text that is this sure to be unfinished, as a half-said number is, overrules the sound.
  private static final double SURE = 0.95;

  private static final double SOUNDS_OVER = 0.5;

  /// Null if the text decides alone.
  ///
  /// @param sound the probability that the turn is over, or NaN if it is not known
  static @Nullable Votes of(Result text, double sound) {
    if (Double.isNaN(sound) || (text.status() == Status.INCOMPLETE && text.confidence() >= SURE)) {
      return null;
    }
    double byText =
        switch (text.status()) {
          case COMPLETE -> 0;
          case UNCERTAIN -> 0.5;
          case INCOMPLETE -> 1;
        };
    return new Votes(byText + (sound >= SOUNDS_OVER ? 0 : 1));
  }

  Status status() {
    return against < 1 ? Status.COMPLETE : against < 2 ? Status.UNCERTAIN : Status.INCOMPLETE;
  }

  /// The wait doubles with each vote against.
  double waitFactor() {
    return StrictMath.pow(2, against);
  }
}
