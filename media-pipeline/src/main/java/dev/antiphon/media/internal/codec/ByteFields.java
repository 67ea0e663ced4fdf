package dev.antiphon.media.internal.codec;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/// Little-endian fields and ASCII markers in byte arrays.
final class ByteFields {
  private static final VarHandle SHORTS =
      MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private ByteFields() {}

  static short int16(byte[] bytes, int at) {
    return (short) SHORTS.get(bytes, at);
  }

  static int uint16(byte[] bytes, int at) {
    return int16(bytes, at) & 0xffff;
  }

  static int int32(byte[] bytes, int at) {
    return (int) INTS.get(bytes, at);
  }

  static long uint32(byte[] bytes, int at) {
    return Integer.toUnsignedLong(int32(bytes, at));
  }

  static long int64(byte[] bytes, int at) {
    return (long) LONGS.get(bytes, at);
  }

  /// Whether the bytes from `at`, and before `end`, begin with the marker.
  static boolean has(byte[] bytes, int at, int end, String marker) {
    if (end - at < marker.length()) {
      return false;
    }
    for (int i = 0; i < marker.length(); i++) {
      if (bytes[at + i] != (byte) marker.charAt(i)) {
        return false;
      }
    }
    return true;
  }
}
