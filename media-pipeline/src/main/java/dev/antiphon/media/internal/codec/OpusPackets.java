package dev.antiphon.media.internal.codec;

import dev.antiphon.media.internal.ring.Frame;
import org.jspecify.annotations.Nullable;

/// Reads an Opus packet's table of contents (RFC 6716, section 3.1).
public final class OpusPackets {
  /// The rate in which Opus counts time.
  public static final int RATE = 48_000;

  /// The longest legal packet, 120 ms.
  public static final int MAX_SAMPLES = 5_760;

  /// The most that one frame can take.
  static final int MAX_FRAME_BYTES = 1_275;

  private static final int[] SILK_FRAME_SAMPLES = {480, 960, 1920, 2880};

  private OpusPackets() {}

  /// How long the packet lasts, in 48 kHz samples, without decoding it. An empty one lasts 0.
  public static int samples(byte[] packet, int offset, int length) {
    if (length == 0) {
      return 0;
    }
    int config = (packet[offset] & 0xff) >> 3;
    int frameSamples =
        config < 12
            ? SILK_FRAME_SAMPLES[config & 3]
            : config < 16 ? 480 << (config & 1) : 120 << (config & 3);
    int frames =
        switch (packet[offset] & 3) {
          case 0 -> 1;
          case 1, 2 -> 2;
          default -> length < 2 ? 1 : Math.max(1, packet[offset + 1] & 0x3f);
        };
    return frameSamples * frames;
  }

  /// How long a packet that is passed on undecoded lasts.
  ///
  /// @throws BadAudioException if its table of contents shows that it is no packet
  public static int micros(byte[] packet, int offset, int length) {
    checkNotEmpty(length);
    int samples = samples(packet, offset, length);
    if (samples > MAX_SAMPLES || length > Frame.CAPACITY) {
      throw corrupt(length, null);
    }
    return samples * 1000 / (RATE / 1000);
  }

  /// Codecs would take an empty packet for a lost one, and invent audio to cover it.
  static void checkNotEmpty(int length) {
    if (length <= 0) {
      throw new BadAudioException("The Opus packet is empty");
    }
  }

  static BadAudioException corrupt(int length, @Nullable Throwable cause) {
    return new BadAudioException("The Opus packet of " + length + " bytes is corrupt", cause);
  }
}
