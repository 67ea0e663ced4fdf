package dev.antiphon.media.internal.codec;

import static dev.antiphon.media.internal.codec.Streams.latin1;
import static dev.antiphon.media.internal.codec.Streams.littleEndian;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;

/// Writes Ogg pages in shapes that encoders seldom choose.
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole heap array.
final class OggFile {
  private final ByteArrayOutputStream file = new ByteArrayOutputStream();
  private int sequence;
  private long granule;

  static byte[] head(int channels, int preSkip, int gainDecibels) {
    var head = littleEndian(19).put(latin1("OpusHead\1")).put((byte) channels);
    head.putShort((short) preSkip).putInt(48_000).putShort((short) (256 * gainDecibels));
    return head.array();
  }

  OggFile(byte[] head, int tagBytes) {
    page(2, 0, head, true);
    packet(Arrays.copyOf(latin1("OpusTags"), tagBytes), 255 * 254, 0);
  }

  /// Leaves out a stretch of the stream, as a recording of a broadcast does.
  OggFile skip(int pages, long samples) {
    sequence += pages;
    granule += samples;
    return this;
  }

  /// Ends the file with these packets, at most 255 bytes to a page, less `trim` samples.
  byte[] audio(List<byte[]> packets, int trim) {
    for (int i = 0; i < packets.size(); i++) {
      byte[] packet = packets.get(i);
      boolean last = i == packets.size() - 1;
      granule += OpusPackets.samples(packet, 0, packet.length) - (last ? trim : 0);
      packet(packet, 255, last ? 4 : 0);
    }
    return file.toByteArray();
  }

  private void packet(byte[] packet, int pageBytes, int lastFlags) {
    for (int at = 0; at <= packet.length; at += pageBytes) {
      boolean ends = packet.length - at < pageBytes;
      byte[] body = Arrays.copyOfRange(packet, at, Math.min(packet.length, at + pageBytes));
      page((at > 0 ? 1 : 0) | (ends ? lastFlags : 0), ends ? granule : -1, body, ends);
    }
  }

  private void page(int flags, long position, byte[] body, boolean endsPacket) {
    int segments = body.length / 255 + (endsPacket ? 1 : 0);
    var page = littleEndian(27 + segments + body.length).put(latin1("OggS\0")).put((byte) flags);
    page.putLong(position).putInt(7).putInt(sequence++).putInt(0).put((byte) segments);
    for (int i = 0; i < segments; i++) {
      page.put((byte) Math.min(255, body.length - 255 * i));
    }
    page.put(body).putInt(22, OggPage.checksum(page.array(), 0, page.capacity()));
    file.writeBytes(page.array());
  }
}
