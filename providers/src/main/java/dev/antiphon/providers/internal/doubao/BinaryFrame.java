package dev.antiphon.providers.internal.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.internal.http.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;

/// One message of ASR or Dialogue. A field that the type and flags leave off the wire is 0 or
/// empty.
///
/// @param json whether the payload is declared as JSON; the type is what tells audio apart
/// @param id a connect id for events 50 to 52, otherwise a session id
/// @param payload never compressed
@SuppressWarnings("ArrayRecordComponent") // A defensive copy would double the cost of audio.
public record BinaryFrame(
    int type,
    int flags,
    boolean json,
    long errorCode,
    int sequence,
    int event,
    String id,
    byte[] payload) {
  public static final int CLIENT_JSON = 0x1;
  public static final int CLIENT_AUDIO = 0x2;
  public static final int SERVER_JSON = 0x9;
  public static final int ERROR = 0xF;

  static final int MAX_INFLATED_BYTES = 4 << 20;

  private static final int NUMBERED = 1;
  private static final int LAST = 2;
  private static final int EVENT = 4;
  private static final int VERSION = 1;
  private static final int GZIP = 1;

  /// ASR's opening request.
  public static BinaryFrame request(JsonNode body) {
    return new BinaryFrame(CLIENT_JSON, 0, true, 0, 0, 0, "", Json.bytes(body));
  }

  /// A packet of ASR audio.
  public static BinaryFrame audio(byte[] audio, boolean last) {
    return new BinaryFrame(CLIENT_AUDIO, last ? LAST : 0, false, 0, 0, 0, "", audio);
  }

  /// A client event. Events 1 and 2 have no session id.
  public static BinaryFrame event(int event, String sessionId, JsonNode body) {
    return new BinaryFrame(CLIENT_JSON, EVENT, true, 0, 0, event, sessionId, Json.bytes(body));
  }

  /// A client event that carries audio.
  public static BinaryFrame audioEvent(int event, String sessionId, byte[] audio) {
    return new BinaryFrame(CLIENT_AUDIO, EVENT, false, 0, 0, event, sessionId, audio);
  }

  /// Whether this ends an ASR stream. The sign of the sequence does not say.
  public boolean isLast() {
    return (flags & LAST) != 0;
  }

  /// The JSON object in the payload.
  ///
  /// @throws BadMessageException if it holds something else
  public JsonNode body() {
    JsonNode body = payload.length == 0 ? Json.object() : Json.parse(payload);
    if (!body.isObject()) {
      throw new BadMessageException("a frame that holds no JSON object");
    }
    return body;
  }

  public byte[] encode() {
    byte[] idBytes = id.getBytes(UTF_8);
    boolean hasEvent = (flags & EVENT) != 0;
    boolean hasNumber = type == ERROR || (flags & NUMBERED) != 0;
    boolean hasId = hasEvent && carriesId(event);
    var out =
        ByteBuffer.allocate(
            8
                + (hasNumber ? 4 : 0)
                + (hasEvent ? 4 : 0)
                + (hasId ? 4 + idBytes.length : 0)
                + payload.length);
    out.put((byte) (VERSION << 4 | 1))
        .put((byte) (type << 4 | flags))
        .put((byte) (json ? 0x10 : 0))
        .put((byte) 0);
    if (hasNumber) {
      out.putInt(type == ERROR ? (int) errorCode : sequence);
    }
    if (hasEvent) {
      out.putInt(event);
    }
    if (hasId) {
      out.putInt(idBytes.length).put(idBytes);
    }
    return out.putInt(payload.length).put(payload).array();
  }

  /// Reads one whole message.
  ///
  /// @throws BadMessageException if it is damaged, or inflates to more than 4 MiB
  public static BinaryFrame decode(byte[] message) {
    try {
      return read(ByteBuffer.wrap(message));
    } catch (BufferUnderflowException e) {
      throw new BadMessageException("a frame that is cut short at " + message.length + " bytes");
    }
  }

  private static BinaryFrame read(ByteBuffer in) {
    int header = in.getInt();
    int words = header >> 24 & 0xf;
    if (header >>> 28 != VERSION || words == 0 || 4 * words > in.limit()) {
      throw new BadMessageException("a frame with the unknown header %08x".formatted(header));
    }
    in.position(4 * words);
    int type = header >> 20 & 0xf;
    int flags = header >> 16 & 0xf;
    long errorCode = type == ERROR ? Integer.toUnsignedLong(in.getInt()) : 0;
    int sequence = type != ERROR && (flags & NUMBERED) != 0 ? in.getInt() : 0;
    int event = (flags & EVENT) != 0 ? in.getInt() : 0;
    String id = (flags & EVENT) != 0 && carriesId(event) ? new String(sized(in), UTF_8) : "";
    byte[] payload = inflated(sized(in), header >> 8 & 0xf);
    if (in.hasRemaining()) {
      throw new BadMessageException("a frame with " + in.remaining() + " bytes after its payload");
    }
    return new BinaryFrame(
        type, flags, (header >> 12 & 0xf) == 1, errorCode, sequence, event, id, payload);
  }

  private static boolean carriesId(int event) {
    return event != 1 && event != 2;
  }

  private static byte[] sized(ByteBuffer in) {
    long size = Integer.toUnsignedLong(in.getInt());
    if (size > in.remaining()) {
      throw new BadMessageException(
          "a frame that declares " + size + " bytes where " + in.remaining() + " are left");
    }
    byte[] bytes = new byte[(int) size];
    in.get(bytes);
    return bytes;
  }

  private static byte[] inflated(byte[] payload, int compression) {
    if (compression > GZIP) {
      throw new BadMessageException("a frame with the unknown compression " + compression);
    }
    if (compression != GZIP || payload.length == 0) {
      return payload;
    }
    byte[] plain;
    try (var gzip = new GZIPInputStream(new ByteArrayInputStream(payload))) {
      plain = gzip.readNBytes(MAX_INFLATED_BYTES + 1);
    } catch (IOException e) {
      throw new BadMessageException("a frame with damaged gzip");
    }
    if (plain.length > MAX_INFLATED_BYTES) {
      throw new BadMessageException("a frame that inflates to more than 4 MiB");
    }
    return plain;
  }
}
