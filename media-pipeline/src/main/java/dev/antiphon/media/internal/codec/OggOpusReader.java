package dev.antiphon.media.internal.codec;

import java.util.Arrays;

/// Takes the bare packets out of a pushed Ogg Opus stream (RFC 7845), which may be cut anywhere and
/// may chain several files. After a [BadAudioException] the reader is of no further use.
public final class OggOpusReader {
  /// The size beyond which the specification lets a reader refuse a packet.
  static final int MAX_PACKET_BYTES = 61_440;

  private static final int HEAD_BYTES = 19;
  private static final int ID3V1_BYTES = 128;

  /// Takes what the reader finds. Headers and tags are not packets.
  @FunctionalInterface
  public interface PacketHandler {
    /// A file begins, with a decoder in its initial state.
    ///
    /// @param preSkip how many 48 kHz samples to drop from its start
    /// @param gain what to multiply its samples by
    default void begin(int preSkip, float gain) throws InterruptedException {}

    /// One packet, at the start of the reader's scratch.
    ///
    /// @param playable how many of its 48 kHz samples come before the end of the file
    void packet(byte[] bytes, int length, int playable) throws InterruptedException;
  }

  private final OggPage page = new OggPage();
  private byte[] packet = new byte[512];
  private int packetLength;

  /// Whether the current packet is the tags, which may be huge, or has lost its beginning.
  private boolean discarding;

  private boolean headerOptional;
  private boolean begun;
  private boolean fileEnded;
  private int tagBytesLeft;
  private int serial;
  private int sequence;
  private long granule;

  /// A reader for a service's live stream, whose headers may have gone by or never come.
  public static OggOpusReader joiningMidStream() {
    var reader = new OggOpusReader();
    reader.headerOptional = true;
    return reader;
  }

  public void push(byte[] bytes, int offset, int length, PacketHandler out)
      throws InterruptedException {
    for (int at = offset, end = offset + length; at < end; ) {
      // Some taggers append an ID3v1 "TAG" to any file.
      if (fileEnded && page.isEmpty() && tagBytesLeft == 0 && bytes[at] == 'T') {
        tagBytesLeft = ID3V1_BYTES;
      }
      if (tagBytesLeft > 0) {
        tagBytesLeft--;
        at++;
        continue;
      }
      at += page.fill(bytes, at, end - at);
      if (page.isComplete()) {
        if (page.beginsStream()) {
          readHead(out);
        } else {
          readPackets(out);
        }
        sequence = page.sequence();
        fileEnded = page.endsStream();
        page.clear();
      }
    }
  }

  /// Says that no more bytes will come. A live stream need not mark its last page.
  ///
  /// @throws BadAudioException if they stopped inside a page
  public void finish() {
    if (!page.isEmpty()) {
      throw new BadAudioException("The Ogg stream is cut off in the middle of a page");
    }
  }

  private void readHead(PacketHandler out) throws InterruptedException {
    if (!page.bodyBeginsWith("OpusHead")) {
      throw new BadAudioException("The Ogg stream holds " + otherCodec() + ", not Opus");
    }
    byte[] head = page.bytes();
    int at = page.bodyAt();
    if (page.bodyLength() < HEAD_BYTES || (head[at + 8] & 0xf0) != 0) {
      throw new BadAudioException("The Ogg Opus header is cut short or of an unknown version");
    }
    int channels = head[at + 9] & 0xff;
    boolean oneStream =
        head[at + 18] == 0 || (page.bodyLength() > HEAD_BYTES && head[at + HEAD_BYTES] == 1);
    if (channels < 1 || channels > 2 || !oneStream) {
      throw new BadAudioException(
          "The Ogg Opus has " + channels + " separate channels; it must be mono or plain stereo");
    }
    begun = true;
    serial = page.serial();
    granule = 0;
    packetLength = 0;
    discarding = false;
    double decibels = ByteFields.int16(head, at + 16) / 256.0;
    out.begin(ByteFields.uint16(head, at + 10), (float) Math.pow(10, decibels / 20));
  }

  private String otherCodec() {
    if (page.bodyBeginsWith("\1vorbis")) {
      return "Vorbis";
    } else if (page.bodyBeginsWith("\177FLAC")) {
      return "FLAC";
    } else if (page.bodyBeginsWith("Speex")) {
      return "Speex";
    } else if (page.bodyBeginsWith("\200theora") || page.bodyBeginsWith("fishead")) {
      return "video";
    }
    return "an unknown codec";
  }

  private void readPackets(PacketHandler out) throws InterruptedException {
    if (!headerOptional && (!begun || page.serial() != serial)) {
      throw new BadAudioException("The Ogg stream has audio with no Opus header before it");
    }
    // A recording of a broadcast skips pages after its headers, so a gap is not an error.
    if (!page.continuesPacket() || page.sequence() != sequence + 1) {
      packetLength = 0;
      discarding = page.continuesPacket() || page.bodyBeginsWith("OpusTags");
    }
    boolean trimmed = page.endsStream() && page.granule() >= granule && page.granule() > 0;
    long playable = trimmed ? page.granule() - granule : Long.MAX_VALUE;
    for (int segment = 0, at = page.bodyAt(); segment < page.segments(); segment++) {
      int length = page.segmentLength(segment);
      if (!discarding) {
        append(at, length);
      }
      at += length;
      if (length < 255) {
        int whole = packetLength;
        packetLength = 0;
        discarding = false;
        if (whole > 0) {
          int samples = (int) Math.min(playable, OpusPackets.samples(packet, 0, whole));
          playable -= samples;
          out.packet(packet, whole, samples);
        }
      }
    }
    if (page.granule() >= 0) {
      granule = page.granule();
    }
  }

  private void append(int at, int length) {
    if (packetLength + length > MAX_PACKET_BYTES) {
      throw new BadAudioException("An Ogg Opus packet is over " + MAX_PACKET_BYTES + " bytes");
    }
    if (packetLength + length > packet.length) {
      packet = Arrays.copyOf(packet, 2 * packet.length);
    }
    System.arraycopy(page.bytes(), at, packet, packetLength, length);
    packetLength += length;
  }
}
