package dev.antiphon.providers.internal.transform;

import java.nio.ByteBuffer;
import java.util.Arrays;

/// Turns 16-bit PCM that is cut anywhere into whole samples. A stray byte would turn all that
/// follows it into noise.
public final class SampleAligner {
  private boolean hasHalf;
  private byte firstHalf;

  /// The samples that these bytes complete, which may be the same array.
  public byte[] align(byte[] bytes) {
    byte[] joined =
        hasHalf ? ByteBuffer.allocate(bytes.length + 1).put(firstHalf).put(bytes).array() : bytes;
    hasHalf = joined.length % 2 != 0;
    if (!hasHalf) {
      return joined;
    }
    firstHalf = joined[joined.length - 1];
    return Arrays.copyOf(joined, joined.length - 1);
  }
}
