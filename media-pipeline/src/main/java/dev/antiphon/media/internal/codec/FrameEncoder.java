package dev.antiphon.media.internal.codec;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.ring.Frame;

/// Encodes mono samples for a listener, usually 20 ms to a [Frame]. One thread at a time uses it.
public interface FrameEncoder extends AutoCloseable {

  /// An encoder for mono PCM or G.711 at up to 48 kHz, or for Opus.
  ///
  /// @throws IllegalArgumentException for any other format
  static FrameEncoder open(AudioFormat format, OpusCodec opus) {
    return switch (format.encoding()) {
      case PCM -> new RawFrameEncoder(format, null);
      case PCMU -> new RawFrameEncoder(format, G711.MU_LAW);
      case PCMA -> new RawFrameEncoder(format, G711.A_LAW);
      case OPUS -> opus(opus, 20);
      case OGG_OPUS, MP3, WAV ->
          throw new IllegalArgumentException("Output must be PCM, G.711 or Opus, not " + format);
    };
  }

  /// An encoder for Opus packets of 20, 40 or 60 ms.
  static FrameEncoder opus(OpusCodec opus, int packetMillis) {
    int samples = OpusCodec.ENCODER_RATE / 1000 * packetMillis;
    return new OpusFrameEncoder(opus.encoder(samples), samples);
  }

  /// The rate of the samples that it takes.
  int rate();

  /// The samples in a frame, rounded down.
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
