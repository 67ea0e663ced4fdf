package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Scope;

/// What a [SegmentSynthesizer] runs. It serves many calls at once, each on its own virtual thread.
@FunctionalInterface
public interface SynthesisEngine {
  /// Returns when all the audio is out. A [StreamException] fails this route only.
  ///
  /// @param scope ends with this request; to cancel it, the thread is also interrupted
  void speak(String segment, Scope scope, AudioOut out) throws InterruptedException;

  /// Takes audio as it arrives, in one format, without blocking.
  @FunctionalInterface
  interface AudioOut {
    /// Keeps the array. Throws a [StreamException], for the engine to let pass, if the route can
    /// take no more.
    void audio(AudioFormat format, byte[] bytes);
  }

  /// An engine finds nothing to pronounce in a segment, which is skipped.
  final class NothingToSay extends RuntimeException {}
}
