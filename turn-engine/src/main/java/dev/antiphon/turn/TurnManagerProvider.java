package dev.antiphon.turn;

import java.time.Duration;

/// Opens a [TurnManager] for each call. Bind one in the server's builder, or register one with
/// [java.util.ServiceLoader] and choose it by name.
public interface TurnManagerProvider {

  /// The name by which a setting chooses it.
  String name();

  /// Makes a manager that shares no state with any other.
  TurnManager open(TurnContext context);

  /// How much silence the voice detector hears before it reports [TurnEvent.SpeechStopped].
  default Duration speechGap() {
    return Duration.ofMillis(500);
  }

  /// The manager with no model: silence ends a turn, and speech interrupts.
  static TurnManagerProvider plain() {
    return new TurnManagerProvider() {
      @Override
      public String name() {
        return "plain";
      }

      @Override
      public TurnManager open(TurnContext context) {
        return new PlainTurnManager(context);
      }
    };
  }
}
