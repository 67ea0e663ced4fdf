package dev.antiphon.internal.dialect.wire;

import java.util.Arrays;
import java.util.Base64;

/// Base64 between ranges of arrays, with no allocation. One thread uses an instance.
///
/// The JDK's vectorised codec takes only whole arrays, so the work goes through two fixed blocks.
public final class BlockBase64 {
  /// 10 ms of 24 kHz PCM, so the usual sizes fill whole blocks.
  private static final int BLOCK_BYTES = 480;

  private static final int BLOCK_CHARACTERS = BLOCK_BYTES / 3 * 4;

  private final byte[] bytes = new byte[BLOCK_BYTES];
  private final byte[] characters = new byte[BLOCK_CHARACTERS];

  public static int encodedLength(int length) {
    return Math.ceilDiv(length, 3) * 4;
  }

  /// Encodes the start of `source` into `target` at `offset`, and returns where the text ends.
  public int encode(byte[] source, int length, byte[] target, int offset) {
    int end = offset;
    for (int done = 0; done < length; done += BLOCK_BYTES) {
      int step = Math.min(BLOCK_BYTES, length - done);
      System.arraycopy(source, done, bytes, 0, step);
      Arrays.fill(bytes, step, BLOCK_BYTES, (byte) 0);
      Base64.getEncoder().encode(bytes, characters);
      System.arraycopy(characters, 0, target, end, encodedLength(step));
      end += encodedLength(step);
    }
    Arrays.fill(target, end - Math.floorMod(-length, 3), end, (byte) '=');
    return end;
  }

  /// Overwrites the start of the range with its bytes, and returns how many, or -1 if it is not
  /// base64. Padding is optional.
  public int decodeInPlace(byte[] text, int offset, int length) {
    int unpadded = length;
    while (length % 4 == 0
        && unpadded > Math.max(0, length - 2)
        && text[offset + unpadded - 1] == '=') {
      unpadded--;
    }
    if (unpadded % 4 == 1) {
      return -1;
    }
    int decoded = 0;
    for (int done = 0; done < unpadded; done += BLOCK_CHARACTERS) {
      int step = Math.min(BLOCK_CHARACTERS, unpadded - done);
      System.arraycopy(text, offset + done, characters, 0, step);
      Arrays.fill(characters, step, BLOCK_CHARACTERS, (byte) 'A');
      if (!decodeBlock()) {
        return -1;
      }
      System.arraycopy(bytes, 0, text, offset + decoded, step * 3 / 4);
      decoded += step * 3 / 4;
    }
    return decoded;
  }

  private boolean decodeBlock() {
    try {
      return Base64.getDecoder().decode(characters, bytes) == BLOCK_BYTES;
    } catch (IllegalArgumentException _) {
      return false;
    }
  }
}
