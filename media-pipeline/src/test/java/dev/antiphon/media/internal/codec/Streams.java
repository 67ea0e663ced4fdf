package dev.antiphon.media.internal.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.antiphon.media.AudioFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/// Builds byte streams and pushes them through decoders.
final class Streams {
  private Streams() {}

  static byte[] fixture(String name) {
    try (InputStream in = Streams.class.getResourceAsStream("/audio/" + name)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static byte[] join(byte[]... parts) {
    var joined = new ByteArrayOutputStream();
    Arrays.stream(parts).forEach(joined::writeBytes);
    return joined.toByteArray();
  }

  static byte[] latin1(String text) {
    return text.getBytes(ISO_8859_1);
  }

  static byte[] random(long seed, int length) {
    var bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  static ByteBuffer littleEndian(int length) {
    return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
  }

  static byte[] id3v2(byte[] body) {
    byte[] header = latin1("ID3\4\0\0\0\0\0\0");
    for (int i = 0; i < 4; i++) {
      header[9 - i] = (byte) ((body.length >> (7 * i)) & 0x7f);
    }
    return join(header, body);
  }

  static short[] decode(AudioFormat.Encoding encoding, int outRate, byte[] bytes)
      throws InterruptedException {
    try (var decoder = AudioDecoder.open(AudioFormat.of(encoding), outRate)) {
      return decode(decoder, bytes, bytes.length);
    }
  }

  /// Decodes one stream in chunks of `size` bytes.
  static short[] decode(AudioDecoder decoder, byte[] bytes, int size) throws InterruptedException {
    var out = new Collected();
    for (int at = 0; at < bytes.length; at += size) {
      decoder.decode(bytes, at, Math.min(size, bytes.length - at), out);
    }
    decoder.finish(out);
    return out.samples();
  }

  /// The packets of an Ogg Opus file.
  static List<byte[]> packets(byte[] ogg) throws InterruptedException {
    var packets = new ArrayList<byte[]>();
    new OggOpusReader()
        .push(ogg, 0, ogg.length, (bytes, length, _) -> packets.add(Arrays.copyOf(bytes, length)));
    return packets;
  }
}
