package dev.antiphon.internal.journal;

/// The URL names no usable journal, and trying again will not help. The message is for the user.
public final class UnusableJournalException extends IllegalStateException {

  UnusableJournalException(String message) {
    super(message);
  }
}
