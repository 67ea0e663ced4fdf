package dev.antiphon.internal.call;

import dev.antiphon.agent.Phrases;

/// One of the server's own [Phrases].
public record Phrase(Kind kind, String text) {
  /// What it is for.
  public enum Kind {
    FILLER,
    APOLOGY,
    GOODBYE;

    public Phrase of(Phrases phrases) {
      return new Phrase(
          this,
          switch (this) {
            case FILLER -> phrases.filler();
            case APOLOGY -> phrases.apology();
            case GOODBYE -> phrases.goodbye();
          });
    }
  }
}
