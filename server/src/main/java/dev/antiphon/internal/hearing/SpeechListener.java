package dev.antiphon.internal.hearing;

/// What an [Ear] tells the call thread.
public interface SpeechListener {

  /// Speech began at `sample`; its audio, with the pre-roll, starts at `from`.
  void speechStarted(long from, long sample, long knownAt);

  void speechStopped(long sample, long knownAt);

  /// In push-to-talk, the first audio since the last commit or clear.
  void audioBegan(long from);
}
