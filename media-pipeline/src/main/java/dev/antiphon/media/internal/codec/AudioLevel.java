package dev.antiphon.media.internal.codec;

import dev.antiphon.media.AudioFormat;

/// A rough test for sound, from one sample in 32.
public final class AudioLevel {
  private static final int STRIDE = 32;

  private AudioLevel() {}

  /// False for raw audio that stays about 36 dB below full scale, as a quiet room does. Other
  /// encodings would have to be decoded, and so may always hold sound.
  public static boolean maySound(
      AudioFormat.Encoding encoding, byte[] audio, int offset, int length) {
    int width = encoding == AudioFormat.Encoding.PCM ? 2 : 1;
    for (int at = offset + width - 1; at < offset + length; at += STRIDE * width) {
      int high = audio[at]; // It holds the top of a PCM sample, or a G.711 sample's segment.
      boolean loud =
          switch (encoding) {
            case PCM -> high >= 2 || high < -2;
            case PCMU -> (~high & 0x70) >= 0x20;
            case PCMA -> ((high ^ 0x55) & 0x70) >= 0x20;
            default -> true;
          };
      if (loud) {
        return true;
      }
    }
    return false;
  }
}
