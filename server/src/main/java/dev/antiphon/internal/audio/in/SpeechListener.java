package dev.antiphon.internal.audio.in;

import dev.antiphon.internal.call.CallClient;

/// What an [AudioInput] tells its call, on the reader or on a detector's thread. No method may
/// block.
public interface SpeechListener {
  /// Speech began at `sample`; its audio, with the pre-roll, starts at `from`.
  void speechStarted(long from, long sample, long knownAt);

  void speechStopped(long sample, long knownAt);

  /// In push-to-talk, the first audio since the last commit or clear.
  void audioBegan(long from);

  /// Runs `action` once the call has acted on all that it has been told so far.
  void afterHandled(Runnable action);

  /// The detector has failed or fallen too far behind, so the call must end.
  void cannotHear(CallClient.Ending why);
}
