package dev.antiphon.media.internal.codec;

import org.jspecify.annotations.Nullable;

/// The four bytes that begin an MPEG layer III frame.
record Mp3Header(int rate, int channels, int frameBytes) {
  static final int BYTES = 4;

  /// 320 kbit/s at 32 kHz, padded.
  static final int MAX_FRAME_BYTES = 1_441;

  private static final int[] MPEG1_RATES = {44_100, 48_000, 32_000};
  private static final int[] MPEG1_KBPS = {
    0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0
  };
  private static final int[] MPEG2_KBPS = {
    0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0
  };

  /// The header at `at`, or null if there is none. Free-format frames, which state no size, count
  /// as none.
  static @Nullable Mp3Header read(byte[] bytes, int at) {
    int version = (bytes[at + 1] >> 3) & 3; // 3 is MPEG-1, 2 is MPEG-2 and 0 is MPEG-2.5.
    int rateIndex = (bytes[at + 2] >> 2) & 3;
    int kbps = (version == 3 ? MPEG1_KBPS : MPEG2_KBPS)[(bytes[at + 2] >> 4) & 0xf];
    boolean layer3 = bytes[at] == (byte) 0xff && (bytes[at + 1] & 0xe6) == 0xe2;
    if (!layer3 || version == 1 || rateIndex == 3 || kbps == 0) {
      return null;
    }
    int rate = MPEG1_RATES[rateIndex] >> (version == 0 ? 2 : 3 - version);
    int padding = (bytes[at + 2] >> 1) & 1;
    int channels = (bytes[at + 3] & 0xc0) == 0xc0 ? 1 : 2;
    return new Mp3Header(rate, channels, (version == 3 ? 144_000 : 72_000) * kbps / rate + padding);
  }

  /// For each channel.
  int samples() {
    return isMpeg1() ? 1_152 : 576;
  }

  int sideInfoBytes() {
    return isMpeg1() ? (channels == 1 ? 17 : 32) : (channels == 1 ? 9 : 17);
  }

  private boolean isMpeg1() {
    return rate >= 32_000;
  }
}
