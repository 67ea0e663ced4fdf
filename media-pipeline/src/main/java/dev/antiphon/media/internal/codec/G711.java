package dev.antiphon.media.internal.codec;

/// The two telephone companding laws, as look-up tables.
enum G711 {
  MU_LAW {
    @Override
    int expand(int code) {
      int bits = ~code;
      int magnitude = ((((bits & 0xf) << 3) + MU_BIAS) << ((bits >> 4) & 7)) - MU_BIAS;
      return (bits & 0x80) == 0 ? magnitude : -magnitude;
    }

    @Override
    int compress(int sample) {
      int biased = Math.min((sample < 0 ? ~sample : sample) + MU_BIAS, Short.MAX_VALUE);
      int segment = 24 - Integer.numberOfLeadingZeros(biased);
      return ~((sample < 0 ? 0x80 : 0) | (segment << 4) | ((biased >> (segment + 3)) & 0xf));
    }
  },
  A_LAW {
    @Override
    int expand(int code) {
      int bits = code ^ 0x55;
      int segment = (bits >> 4) & 7;
      int step = ((bits & 0xf) << 4) + 8;
      int magnitude = segment == 0 ? step : (step + 0x100) << (segment - 1);
      return (bits & 0x80) == 0 ? -magnitude : magnitude;
    }

    @Override
    int compress(int sample) {
      int magnitude = sample < 0 ? ~sample : sample;
      int segment = Math.max(0, 24 - Integer.numberOfLeadingZeros(magnitude));
      int step = (magnitude >> (Math.max(1, segment) + 3)) & 0xf;
      return ((sample < 0 ? 0 : 0x80) | (segment << 4) | step) ^ 0x55;
    }
  };

  private static final int MU_BIAS = 0x84;

  // Filled once, below.
  @SuppressWarnings("ImmutableEnumChecker")
  private final short[] samples = new short[256];

  /// Indexed by a sample's top 14 bits; neither law resolves more.
  @SuppressWarnings("ImmutableEnumChecker")
  private final byte[] codes = new byte[1 << 14];

  static {
    for (G711 law : values()) {
      for (int code = 0; code < law.samples.length; code++) {
        law.samples[code] = (short) law.expand(code);
      }
      for (int top = 0; top < law.codes.length; top++) {
        law.codes[top] = (byte) law.compress((short) (top << 2));
      }
    }
  }

  abstract int expand(int code);

  abstract int compress(int sample);

  short decode(byte code) {
    return samples[code & 0xff];
  }

  byte encode(short sample) {
    return codes[(sample & 0xffff) >> 2];
  }
}
