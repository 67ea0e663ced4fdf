package dev.antiphon.internal.call;

/// Why a new call is refused.
public final class NoRoom extends Exception {
  private static final String TRY_AGAIN = "The server is not taking more calls. Try again shortly.";

  private final Reason reason;

  /// The limit that was met.
  public enum Reason {
    FULL,
    LATE,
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
    return reason == Reason.KEY_FULL ? "This key has as many calls open as it may." : TRY_AGAIN;
  }

  public int status() {
    return reason == Reason.KEY_FULL ? 429 : 503;
  }
}
