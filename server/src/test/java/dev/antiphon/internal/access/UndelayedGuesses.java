package dev.antiphon.internal.access;

/// For tests that try many wrong credentials.
public final class UndelayedGuesses {
  private UndelayedGuesses() {}

  public static GuessThrottle throttle() {
    return new GuessThrottle(System::nanoTime, _ -> {});
  }
}
