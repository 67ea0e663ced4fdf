package dev.antiphon.media.internal.codec;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.ring.Frame;

/// Encodes mono samples for a listener, 20 ms to a [Frame]. One thread at a time uses it.
public interface FrameEncoder extends AutoCloseable {

  /// An encoder for mono PCM or G.711 at up to 48 kHz, or for Opus.
  ///
  /// @throws IllegalArgumentException for any other format
  static FrameEncoder open(AudioFormat format, OpusCodec opus) {
    return switch (format.encoding()) {
      case PCM -> new RawFrameEncoder(format, null);
      case PCMU -> new RawFrameEncoder(format, G711.MU_LAW);
      case PCMA -> new RawFrameEncoder(format, G711.A_LAW);
      case OPUS -> new OpusFrameEncoder(opus.encoder());
      case OGG_OPUS, MP3, WAV ->
          throw new IllegalArgumentException("Output must be PCM, G.711 or Opus, not " + format);
    };
  }

  /// The rate of the samples that it takes.
  int rate();

  /// The samples in 20 ms, rounded down.
  default int frameSamples() {
    return rate() / 50;
  }

  /// Fills the frame from the first `count` samples, at most [#frameSamples], and returns how many
  /// microseconds it lasts. Only Opus pads a short frame, with silence.
  int encode(short[] pcm, int count, Frame into);

  /// Forgets all earlier audio, so that none leaks out of the codec after a barge-in.
  void reset();

  @Override
  void close();
}
