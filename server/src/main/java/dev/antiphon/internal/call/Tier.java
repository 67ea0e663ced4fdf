package dev.antiphon.internal.call;

/// Which of a stage's two providers.
public enum Tier {
  PRIMARY,
  FALLBACK
}
