package dev.antiphon.internal.journal;

/// The URL names something that waiting will not turn into a journal. The message is for the user.
public final class UnusableJournalException extends IllegalStateException {

  UnusableJournalException(String message) {
    super(message);
  }
}
