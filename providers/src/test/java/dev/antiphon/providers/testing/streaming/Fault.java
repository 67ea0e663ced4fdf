package dev.antiphon.providers.testing.streaming;

/// What a streaming simulator does to one request: a sentence, or the audio up to a `Finalize`.
public enum Fault {
  NONE,
  /// The service's own form of 429.
  RATE_LIMITED,
  /// The service's own form of 500.
  SERVER_ERROR,
  /// Drops the socket before any answer.
  RESET,
  /// Never answers.
  HANG,
  /// Succeeds with no audio, or no words.
  EMPTY,
  /// Drops the socket after the first piece of the answer.
  CUT,
  /// Goes on answering until it is cancelled.
  ENDLESS
}
