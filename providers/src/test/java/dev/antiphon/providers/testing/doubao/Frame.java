package dev.antiphon.providers.testing.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/// The binary frame of ASR and Dialogue. Fields that the type and flags rule out are 0 or empty.
///
/// @param number the error code in an error frame, otherwise the sequence
/// @param payload never compressed here
@SuppressWarnings("ArrayRecordComponent")
record Frame(
    int type,
    int flags,
    boolean json,
    boolean gzip,
    int number,
    int event,
    String id,
    byte[] payload) {
  static final int REQUEST = 1;
  static final int AUDIO = 2;
  static final int RESPONSE = 9;
  static final int SPEECH = 11;
  static final int ERROR = 15;

  static final int NUMBERED = 1;
  static final int LAST = 2;
  static final int EVENT = 4;

  static Frame error(Refusal refusal, boolean gzip) {
    byte[] payload = Json.of("error", refusal.text()).toString().getBytes(UTF_8);
    return new Frame(ERROR, 0, true, gzip, refusal.code(), 0, "", payload);
  }

  static Frame decode(byte[] message) {
    try {
      var in = ByteBuffer.wrap(message);
      int header = in.getInt();
      require((header & 0xff00eeff) == 0x11000000, "bad header");
      int type = header >> 20 & 15;
      int flags = header >> 16 & 15;
      boolean gzip = (header & 0x100) != 0;
      int number = hasNumber(type, flags) ? in.getInt() : 0;
      int event = (flags & EVENT) != 0 ? in.getInt() : 0;
      String id = event > 2 ? new String(sized(in), UTF_8) : "";
      byte[] payload = sized(in);
      require(!in.hasRemaining(), "bytes after the payload");
      boolean json = (header & 0x1000) != 0;
      return new Frame(type, flags, json, gzip, number, event, id, gzip ? unzip(payload) : payload);
    } catch (BufferUnderflowException | IOException e) {
      throw malformed(e.toString());
    }
  }

  byte[] encode() {
    byte[] body = gzip ? zip(payload) : payload;
    byte[] name = id.getBytes(UTF_8);
    var out = ByteBuffer.allocate(20 + name.length + body.length);
    out.putInt(0x11000000 | type << 20 | flags << 16 | (json ? 0x1000 : 0) | (gzip ? 0x100 : 0));
    if (hasNumber(type, flags)) {
      out.putInt(number);
    }
    if (has(EVENT)) {
      out.putInt(event);
    }
    if (event > 2) {
      out.putInt(name.length).put(name);
    }
    out.putInt(body.length).put(body);
    return Arrays.copyOf(out.array(), out.position());
  }

  boolean has(int flag) {
    return (flags & flag) != 0;
  }

  private static boolean hasNumber(int type, int flags) {
    return type == ERROR || (flags & NUMBERED) != 0;
  }

  private static byte[] sized(ByteBuffer in) {
    int size = in.getInt();
    require(size >= 0 && size <= in.remaining(), "a size exceeds the message");
    var bytes = new byte[size];
    in.get(bytes);
    return bytes;
  }

  private static byte[] unzip(byte[] bytes) throws IOException {
    try (var in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
      byte[] plain = in.readNBytes(Peer.MAX_MESSAGE);
      require(in.read() < 0, "single request size too large");
      return plain;
    }
  }

  private static byte[] zip(byte[] bytes) {
    var zipped = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(zipped)) {
      out.write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return zipped.toByteArray();
  }

  private static void require(boolean wellFormed, String problem) {
    if (!wellFormed) {
      throw malformed(problem);
    }
  }

  static Refused malformed(String problem) {
    return new Refused(
        Refused.BAD_REQUEST,
        "decode ws request failed: unable to decode V1 protocol message: " + problem);
  }
}
