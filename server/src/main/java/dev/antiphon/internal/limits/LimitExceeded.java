package dev.antiphon.internal.limits;

/// Thrown on a connection's reader, it closes the connection with 1008 and this message.
public final class LimitExceeded extends RuntimeException {
  LimitExceeded(String message) {
    super(message, null, false, false);
  }
}
