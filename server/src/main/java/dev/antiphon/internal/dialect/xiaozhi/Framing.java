package dev.antiphon.internal.dialect.xiaozhi;

import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.ring.Frame;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/// What comes before the Opus packet in a binary message, in either direction. It is big-endian.
enum Framing {
  /// Nothing.
  V1(1, 0),
  /// `u16 version, u16 type, u32 reserved, u32 timestamp, u32 size`
  V2(2, 16),
  /// `u8 type, u8 reserved, u16 size`
  V3(3, 4);

  static final int MAX_MESSAGE_BYTES = 16 + Frame.CAPACITY;

  final int version;
  final int headerBytes;

  Framing(int version, int headerBytes) {
    this.version = version;
    this.headerBytes = headerBytes;
  }

  static @Nullable Framing of(String version) {
    return switch (version) {
      case "1" -> V1;
      case "2" -> V2;
      case "3" -> V3;
      default -> null;
    };
  }

  /// Writes the message at the start of `message`, and returns its length. The timestamp is 0: it
  /// is for a server that cancels echo.
  int wrap(Frame packet, ByteBuffer message) {
    int size = packet.length();
    switch (this) {
      case V1 -> {}
      case V2 -> message.putInt(0, version << 16).putLong(4, 0).putInt(12, size);
      case V3 -> message.putInt(0, size);
    }
    packet.copyTo(message.array(), message.arrayOffset() + headerBytes);
    return headerBytes + size;
  }

  /// The length of the packet that follows the header.
  ///
  /// @throws StreamException if the header is not that of an audio packet of this length
  int packetLength(byte[] message, int offset, int length) {
    int size = length - headerBytes;
    boolean fits =
        switch (this) {
          case V1 -> true;
          case V2 ->
              size >= 0
                  && intAt(message, offset) == version << 16
                  && intAt(message, offset + 12) == size;
          case V3 -> size >= 0 && (intAt(message, offset) & 0xff00ffff) == size;
        };
    if (!fits) {
      throw new StreamException(
          "A binary message of %d bytes is not audio in version %d".formatted(length, version));
    }
    return size;
  }

  private static int intAt(byte[] bytes, int at) {
    return bytes[at] << 24
        | (bytes[at + 1] & 0xff) << 16
        | (bytes[at + 2] & 0xff) << 8
        | (bytes[at + 3] & 0xff);
  }
}
