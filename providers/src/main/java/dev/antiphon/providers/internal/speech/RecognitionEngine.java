package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.Scope;

/// What a [BatchRecognizer] runs. It serves many calls at once, each on its own virtual thread.
@FunctionalInterface
public interface RecognitionEngine {
  /// The sample rate that engines are given.
  int RATE = 16_000;

  /// The words in at least one sample of mono audio, or empty if there are none. A
  /// [StreamException] fails this route only.
  ///
  /// @param scope ends with this request; to cancel it, the thread is also interrupted
  String transcribe(short[] pcm16k, Scope scope) throws InterruptedException;
}
