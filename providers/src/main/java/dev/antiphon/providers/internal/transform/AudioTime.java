package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.OpusPackets;

/// How long output audio lasts, in a unit that needs no rounding: a byte of mono PCM at 16, 24 or
/// 48 kHz is a whole number of ticks, and so is any Opus packet.
final class AudioTime {
  static final long TICKS_PER_SECOND = 2L * OpusPackets.RATE;

  private AudioTime() {}

  /// For a bare Opus packet or PCM.
  static long ticks(Chunk.Audio audio) {
    AudioFormat format = audio.format();
    byte[] bytes = audio.bytes();
    return format.encoding() == AudioFormat.Encoding.OPUS
        ? 2L * OpusPackets.samples(bytes, 0, bytes.length)
        : bytes.length * TICKS_PER_SECOND / (2L * format.rate() * format.channels());
  }
}
