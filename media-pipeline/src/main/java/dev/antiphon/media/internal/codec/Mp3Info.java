package dev.antiphon.media.internal.codec;

import org.jspecify.annotations.Nullable;

/// What the silent frame at the head of a file says about the frames after it.
///
/// @param frames how many there are; [Long#MAX_VALUE] if it does not say
/// @param skip the samples that the encoder and decoder put before the audio
/// @param samples the length of the audio; [Long#MAX_VALUE] if it does not say
record Mp3Info(long frames, int skip, long samples) {
  static final Mp3Info UNKNOWN = new Mp3Info(Long.MAX_VALUE, 0, Long.MAX_VALUE);

  private static final int DECODER_DELAY = 529;

  /// The Xing, Info or VBRI header in the frame at `at`, or null if the frame is audio.
  static @Nullable Mp3Info read(Mp3Header header, byte[] bytes, int at) {
    int end = at + header.frameBytes();
    int xing = at + Mp3Header.BYTES + header.sideInfoBytes();
    if (!ByteFields.has(bytes, xing, end, "Xing") && !ByteFields.has(bytes, xing, end, "Info")) {
      return ByteFields.has(bytes, at + 36, end, "VBRI") ? UNKNOWN : null;
    }
    if (xing + 12 > end) {
      return UNKNOWN;
    }
    int fields = bytes[xing + 7]; // Frame count, byte count, seek table, quality.
    int encoder = xing + 8 + 4 * Integer.bitCount(fields & 0b1011) + ((fields & 4) == 0 ? 0 : 100);
    if (encoder + 24 > end || bytes[encoder] == 0) {
      return UNKNOWN;
    }
    int gaps = Integer.reverseBytes(ByteFields.int32(bytes, encoder + 20));
    int delay = (gaps >> 12) & 0xfff;
    int padding = gaps & 0xfff;
    long frames = (fields & 1) == 0 ? 0 : Integer.reverseBytes(ByteFields.int32(bytes, xing + 8));
    long samples = frames * header.samples() - delay - padding;
    return samples > 0
        ? new Mp3Info(frames, delay + DECODER_DELAY, samples)
        : new Mp3Info(Long.MAX_VALUE, delay + DECODER_DELAY, Long.MAX_VALUE);
  }
}
