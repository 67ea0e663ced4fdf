package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.InputState;

/// What the core wants a classifier to judge. The [Dispatcher] adds the history.
///
/// @param token what its [ClassifierAnswer] must carry; never used twice
/// @param kind which classifier
/// @param text the user's words
/// @param joined whether they begin with words that have been committed
/// @param assistantText the whole sentences played when the user began
/// @param state what else has been observed
public record ClassifierQuery(
    long token, Kind kind, String text, boolean joined, String assistantText, InputState state) {

  /// Which classifier is asked.
  public enum Kind {
    END_OF_TURN,
    INTERRUPTION
  }

  /// Takes the core's queries. It must not call back into the core: answers are later events.
  public interface Dispatcher {
    void ask(ClassifierQuery query);

    /// The answer is no longer wanted.
    void withdraw(long token);
  }
}
