package dev.antiphon.providers.internal.session;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.StreamException;

/// One utterance for a recogniser, which may still be being spoken. One thread reads it.
public interface AudioSource {
  AudioFormat FORMAT = AudioFormat.pcm(16_000);

  /// Audio in [#FORMAT], which the reader may keep. No read follows the `last`.
  @SuppressWarnings("ArrayRecordComponent") // A defensive copy would double the cost of audio.
  record Piece(byte[] pcm, boolean last) {}

  /// Waits for more audio.
  Piece read() throws InterruptedException;

  /// Makes a read that waits throw the cause. Any thread may call it.
  default void abort(StreamException cause) {}

  static AudioSource of(byte[] pcm) {
    return () -> new Piece(pcm, true);
  }
}
