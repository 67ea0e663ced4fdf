package dev.antiphon.internal.call;

/// Why a new call is refused.
public final class NoRoom extends Exception {
  private final Reason reason;

  /// The limit that was met.
  public enum Reason {
    FULL,
    LATE,
    MEMORY,
    DRAINING,
    KEY_FULL
  }

  public NoRoom(Reason reason) {
    super(reason.name(), null, false, false);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }

  public String forClient() {
    return switch (reason) {
      case FULL -> tryAgain("it is at its limit, VOICEAGENT_MAX_CALLS");
      case LATE -> tryAgain("it is running late");
      case MEMORY -> tryAgain("its memory is nearly full");
      case DRAINING -> tryAgain("it is stopping");
      case KEY_FULL -> "This key is at its limit of open calls, VOICEAGENT_MAX_CALLS_PER_KEY.";
    };
  }

  private static String tryAgain(String why) {
    return "The server is not taking more calls: " + why + ". Try again shortly.";
  }

  public int status() {
    return reason == Reason.KEY_FULL ? 429 : 503;
  }
}
