package dev.antiphon.media.internal.codec;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/// Takes the tags out of one pushed MP3 file, so that it can be joined to others. It steps from
/// frame to frame, because audio may look like a tag.
public final class Mp3TagFilter {
  private byte[] held = new byte[0];
  private long tagBytesLeft;

  /// The audio that these bytes complete; with `last`, all that is left.
  public byte[] push(byte[] bytes, boolean last) {
    byte[] all = Arrays.copyOf(held, held.length + bytes.length);
    System.arraycopy(bytes, 0, all, held.length, bytes.length);
    var audio = new ByteArrayOutputStream(all.length);
    int at = 0;
    for (int used; at < all.length && (used = step(all, at, last, audio)) > 0; ) {
      at += used;
    }
    held = Arrays.copyOfRange(all, at, all.length);
    return audio.toByteArray();
  }

  /// Deals with what lies at `at` and returns its length, or 0 to wait for more.
  private int step(byte[] bytes, int at, boolean last, ByteArrayOutputStream audio) {
    int available = bytes.length - at;
    if (tagBytesLeft == 0) {
      Mp3Header header = available < Mp3Header.BYTES ? null : Mp3Header.read(bytes, at);
      if (available < (header == null ? Mp3Tags.LOOK_AHEAD : header.frameBytes()) && !last) {
        return 0;
      }
      tagBytesLeft = header == null ? Mp3Tags.length(bytes, at, bytes.length) : 0;
      if (tagBytesLeft == 0) {
        int length = header == null ? 1 : Math.min(available, header.frameBytes());
        audio.write(bytes, at, length);
        return length;
      }
    }
    int skipped = (int) Math.min(tagBytesLeft, available);
    tagBytesLeft -= skipped;
    return skipped;
  }
}
