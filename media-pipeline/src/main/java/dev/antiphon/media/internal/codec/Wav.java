package dev.antiphon.media.internal.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/// Writes WAV files.
public final class Wav {
  private static final int HEADER_BYTES = 44;

  private Wav() {}

  /// A mono 16-bit file of the first `count` samples.
  public static byte[] encode(short[] samples, int count, int rate) {
    var file = ByteBuffer.allocate(HEADER_BYTES + 2 * count).order(ByteOrder.LITTLE_ENDIAN);
    file.put(header(count, rate)).asShortBuffer().put(samples, 0, count);
    return file.array();
  }

  /// What comes before `count` little-endian samples in such a file.
  public static byte[] header(int count, int rate) {
    var file = ByteBuffer.allocate(HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    file.put("RIFF".getBytes(US_ASCII)).putInt(HEADER_BYTES - 8 + 2 * count);
    file.put("WAVEfmt ".getBytes(US_ASCII)).putInt(16);
    file.putShort((short) 1).putShort((short) 1); // Integer PCM, one channel.
    file.putInt(rate).putInt(2 * rate).putShort((short) 2).putShort((short) 16);
    file.put("data".getBytes(US_ASCII)).putInt(2 * count);
    return file.array();
  }
}
