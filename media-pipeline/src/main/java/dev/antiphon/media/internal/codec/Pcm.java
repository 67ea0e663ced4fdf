package dev.antiphon.media.internal.codec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/// Converts between samples and signed 16-bit little-endian bytes.
public final class Pcm {
  private Pcm() {}

  public static byte[] toBytes(short[] samples, int offset, int count) {
    var bytes = ByteBuffer.allocate(2 * count).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asShortBuffer().put(samples, offset, count);
    return bytes.array();
  }

  /// The samples in `bytes`.
  ///
  /// @throws BadAudioException if the last one is cut in half
  public static short[] toSamples(byte[] bytes) {
    if (bytes.length % 2 != 0) {
      throw new BadAudioException("16-bit PCM has an odd byte count: " + bytes.length);
    }
    var samples = new short[bytes.length / 2];
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asShortBuffer().get(samples);
    return samples;
  }

  /// The nearest sample, clipped at full scale. NaN is silence.
  static short round(float value) {
    return (short) Math.max(Short.MIN_VALUE, Math.min(Short.MAX_VALUE, Math.round(value)));
  }
}
