package dev.antiphon.turn;

import java.util.function.Consumer;

/// Decides who holds the floor in one call: events and time go in, decisions and the next deadline
/// come out.
///
/// Only the call's thread uses it, so no method may block. Slow work runs elsewhere, leaves its
/// result in a queue of the manager's, and calls [TurnContext#wake].
public interface TurnManager extends AutoCloseable {
  long NO_DEADLINE = Long.MAX_VALUE;

  /// Handles one event. The call carries out the decisions in order, after this returns.
  ///
  /// @param nowMillis the time since the call began
  void send(TurnEvent event, long nowMillis, Consumer<TurnDecision> decisions);

  /// When it next needs a [TurnEvent.Tick], on the clock of [#send].
  default long deadlineMillis() {
    return NO_DEADLINE;
  }

  TurnSnapshot snapshot();

  @Override
  default void close() {}
}
