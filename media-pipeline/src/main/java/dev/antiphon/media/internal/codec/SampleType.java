package dev.antiphon.media.internal.codec;

/// How one uncompressed sample is stored.
enum SampleType {
  UINT8(1),
  INT16(2),
  INT24(3),
  INT32(4),
  FLOAT32(4),
  FLOAT64(8),
  MU_LAW(1),
  A_LAW(1);

  final int bytes;

  SampleType(int bytes) {
    this.bytes = bytes;
  }

  /// The sample at `at`, on the 16-bit scale.
  float read(byte[] in, int at) {
    return switch (this) {
      case UINT8 -> ((in[at] & 0xff) - 128) << 8;
      case INT16 -> ByteFields.int16(in, at);
      case INT24 -> ByteFields.int16(in, at + 1) + (in[at] & 0xff) / 256f;
      case INT32 -> ByteFields.int32(in, at) / 65_536f;
      case FLOAT32 -> Float.intBitsToFloat(ByteFields.int32(in, at)) * 32_768;
      case FLOAT64 -> (float) Double.longBitsToDouble(ByteFields.int64(in, at)) * 32_768;
      case MU_LAW -> G711.MU_LAW.decode(in[at]);
      case A_LAW -> G711.A_LAW.decode(in[at]);
    };
  }
}
