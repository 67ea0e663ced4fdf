package dev.antiphon.media.internal.codec;

/// What a WAV file's `fmt ` chunk says.
record WavFormat(SampleType type, int rate, int channels) {
  /// The longest form of the chunk that holds anything needed.
  static final int MAX_BYTES = 40;

  private static final int INTEGER = 1;
  private static final int FLOAT = 3;
  private static final int A_LAW = 6;
  private static final int MU_LAW = 7;
  private static final int EXTENSIBLE = 0xfffe;

  static WavFormat parse(byte[] chunk, int length) {
    int tag = ByteFields.uint16(chunk, 0);
    if (length < (tag == EXTENSIBLE ? MAX_BYTES : 16)) {
      throw new BadAudioException("The WAV format chunk is too short");
    }
    int channels = ByteFields.uint16(chunk, 2);
    long rate = ByteFields.uint32(chunk, 4);
    SampleType type = type(tag == EXTENSIBLE ? ByteFields.uint16(chunk, 24) : tag, chunk);
    if (channels == 0) {
      throw new BadAudioException("The WAV has no channels");
    }
    if (rate < Resampler.MIN_RATE || rate > Resampler.MAX_RATE) {
      throw new BadAudioException("The WAV's rate of " + rate + " Hz is not in 8000 to 192000 Hz");
    }
    return new WavFormat(type, (int) rate, channels);
  }

  private static SampleType type(int tag, byte[] chunk) {
    int bits = ByteFields.uint16(chunk, 14);
    int bytes = Math.ceilDiv(bits, 8); // 12 or 20 bits fill the top of a wider sample.
    if (tag == INTEGER && bytes >= 1 && bytes <= 4) {
      return switch (bytes) {
        case 1 -> SampleType.UINT8;
        case 2 -> SampleType.INT16;
        case 3 -> SampleType.INT24;
        default -> SampleType.INT32;
      };
    }
    if (tag == FLOAT && (bits == 32 || bits == 64)) {
      return bits == 32 ? SampleType.FLOAT32 : SampleType.FLOAT64;
    }
    if (tag == A_LAW || tag == MU_LAW) {
      return tag == A_LAW ? SampleType.A_LAW : SampleType.MU_LAW;
    }
    String name =
        switch (tag) {
          case INTEGER -> bits + "-bit PCM";
          case FLOAT -> bits + "-bit float";
          case 0x02, 0x11 -> "ADPCM";
          case 0x31 -> "GSM";
          case 0x50, 0x55 -> "MPEG";
          default -> "format 0x" + Integer.toHexString(tag);
        };
    throw new BadAudioException(
        "The WAV holds " + name + " audio; it must hold PCM, float, mu-law or A-law");
  }
}
