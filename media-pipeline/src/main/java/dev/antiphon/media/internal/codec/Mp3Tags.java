package dev.antiphon.media.internal.codec;

/// Measures the tags that come before, between and after MP3 frames.
final class Mp3Tags {
  /// How many bytes it takes to recognise and measure any tag.
  static final int LOOK_AHEAD = 32;

  private Mp3Tags() {}

  /// The length of the ID3 or APE tag at `at`, or 0 if none begins there.
  static long length(byte[] bytes, int at, int end) {
    if (end - at >= 10 && ByteFields.has(bytes, at, end, "ID3") && bytes[at + 3] >= 2) {
      int size = 0;
      for (int i = 6; i < 10; i++) {
        if (bytes[at + i] < 0) {
          return 0;
        }
        size = (size << 7) | bytes[at + i];
      }
      boolean footer = (bytes[at + 5] & 0x10) != 0;
      return size + (footer ? 20L : 10L);
    }
    if (end - at >= 32 && ByteFields.has(bytes, at, end, "APETAGEX")) {
      boolean header = (bytes[at + 23] & 0x20) != 0; // Otherwise the footer, which ends the tag.
      return 32 + (header ? ByteFields.uint32(bytes, at + 12) : 0);
    }
    return ByteFields.has(bytes, at, end, "TAG") ? 128 : 0;
  }
}
