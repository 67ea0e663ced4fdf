package dev.antiphon.providers.internal.doubao;

/// A message cannot be read. The text completes "The service sent …".
public final class BadMessageException extends RuntimeException {
  public BadMessageException(String what) {
    super(what);
  }
}
