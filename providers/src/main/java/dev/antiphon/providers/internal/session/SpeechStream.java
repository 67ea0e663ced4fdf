package dev.antiphon.providers.internal.session;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.ChunkStream;
import org.jspecify.annotations.Nullable;

/// The speech of one message, sentence by sentence. One thread reads it.
public interface SpeechStream {
  /// Waits for the next part, or returns null after the last sentence.
  ///
  /// @throws StreamException after the parts that came before a failure
  @Nullable Part next() throws InterruptedException;

  sealed interface Part {}

  /// Audio, which may be cut anywhere but is not empty. Nobody changes the array.
  @SuppressWarnings("ArrayRecordComponent") // A defensive copy would double the cost of audio.
  record Audio(AudioFormat format, byte[] bytes) implements Part {}

  /// When a word of the current sentence is spoken, from the start of that sentence's audio. Only
  /// some providers say.
  record Word(String text, long startMillis, long endMillis) implements Part {}

  /// All of a sentence's audio and words have come.
  record SentenceEnd() implements Part {}

  /// The speech in a transformer's output, where each route of audio is a sentence.
  static SpeechStream of(ChunkStream output) {
    return new ChunkSpeechStream(output);
  }
}
