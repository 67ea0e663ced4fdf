package dev.antiphon.providers.internal.doubao;

/// A codec cannot read a message. Its text completes "The service sent …".
public final class BadMessageException extends Exception {
  public BadMessageException(String what) {
    super(what);
  }
}
