package dev.antiphon.internal.settings;

import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;

/// A plug-in that the tests' class path registers.
public final class RegisteredTurns implements TurnManagerProvider {
  @Override
  public String name() {
    return "registered";
  }

  @Override
  public TurnManager open(TurnContext context) {
    return TurnManagerProvider.plain().open(context);
  }
}
