package dev.antiphon.providers.testing.doubao;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.stream.IntStream;

/// One Ogg stream of 20 ms mono Opus packets, with no pre-skip, so that durations come out exact.
final class OggWriter {
  private static final int FIRST = 2;
  private static final int LAST = 4;
  private static final int[] CRC = IntStream.range(0, 256).map(OggWriter::crcOf).toArray();
  private static final byte[] HEAD =
      HexFormat.of().parseHex("4f707573486561640101000080bb0000000000");
  private static final byte[] TAGS = "OpusTags\11\0\0\0simulator\0\0\0\0".getBytes(US_ASCII);

  private final int serial;
  private int pages;
  private long granule;

  OggWriter(int serial) {
    this.serial = serial;
  }

  /// A page of `count` copies of a packet, after the two header pages if it is the first.
  byte[] write(byte[] packet, int count, boolean last) {
    var out = new ByteArrayOutputStream();
    if (pages == 0) {
      out.writeBytes(page(HEAD, 1, FIRST));
      out.writeBytes(page(TAGS, 1, 0));
    }
    granule += 960L * count;
    out.writeBytes(page(packet, count, last ? LAST : 0));
    return out.toByteArray();
  }

  /// Packets are shorter than 255 bytes, so each is one segment.
  private byte[] page(byte[] packet, int count, int flags) {
    var page = ByteBuffer.allocate(27 + count * (1 + packet.length)).order(ByteOrder.LITTLE_ENDIAN);
    page.put("OggS\0".getBytes(US_ASCII)).put((byte) flags).putLong(granule);
    page.putInt(serial).putInt(pages++).putInt(0).put((byte) count);
    for (int i = 0; i < count; i++) {
      page.put((byte) packet.length);
    }
    for (int i = 0; i < count; i++) {
      page.put(packet);
    }
    int crc = 0;
    for (byte next : page.array()) {
      crc = (crc << 8) ^ CRC[(crc >>> 24) ^ (next & 0xff)];
    }
    return page.putInt(22, crc).array();
  }

  private static int crcOf(int value) {
    int crc = value << 24;
    for (int bit = 0; bit < 8; bit++) {
      crc = crc < 0 ? (crc << 1) ^ 0x04c11db7 : crc << 1;
    }
    return crc;
  }
}
