package dev.antiphon.internal.realtime;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.socket.Socket;
import dev.antiphon.internal.wire.BlockBase64;
import dev.antiphon.media.internal.ring.Frame;
import java.io.IOException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/// Puts events and audio on the socket in order, and numbers the events. Only the writer uses it.
///
/// The frames of one burst leave as one `response.output_audio.delta`, which any other event cuts
/// short. That event is written over the previous one, so audio allocates once for each message of
/// a reply and never for a frame.
final class EventWriter {
  /// 200 ms of 24 kHz PCM, the burst that opens a reply.
  private static final int MAX_DELTA_BYTES = 9_600;

  private static final HexFormat HEX = HexFormat.of();
  private static final int COUNTER_DIGITS = 8;
  private static final byte[] NONE = {};

  private final Socket socket;
  private final String idPrefix = Ids.next("event").substring(0, 18);
  private final BlockBase64 base64 = new BlockBase64();
  private int events;

  private byte[] audio = NONE;
  private int audioLength;
  private CallEvent.@Nullable Part audioPart;
  private byte[] delta = NONE;
  private int counterOffset;
  private int base64Offset;

  EventWriter(Socket socket) {
    this.socket = socket;
  }

  static ObjectNode event(String type) {
    return Json.object().put("type", type);
  }

  /// An event about one output item of a response.
  static ObjectNode event(String type, CallEvent.Part part) {
    return event(type)
        .put("response_id", part.responseId())
        .put("output_index", part.outputIndex());
  }

  /// An event about a message's content, of which there is only ever one part.
  static ObjectNode contentEvent(String type, CallEvent.Part part) {
    return event(type, part).put("item_id", part.itemId()).put("content_index", 0);
  }

  void write(ObjectNode event) throws IOException {
    cutDelta();
    byte[] bytes = Json.bytes(event.put("event_id", idPrefix + HEX.toHexDigits(events++)));
    socket.sendText(bytes, 0, bytes.length);
  }

  void audioAsDelta(CallEvent.Part part, Frame frame) throws IOException {
    if (!part.equals(audioPart)) {
      cutDelta();
      prepareDelta(part);
    } else if (audioLength + frame.length() > MAX_DELTA_BYTES) {
      cutDelta();
    }
    frame.copyTo(audio, audioLength);
    audioLength += frame.length();
  }

  /// For a client that takes all its audio this way.
  void audioAsBinary(Frame frame) throws IOException {
    if (audio.length == 0) {
      audio = new byte[Frame.CAPACITY];
    }
    frame.copyTo(audio, 0);
    socket.sendBinary(audio, 0, frame.length());
  }

  void flush() throws IOException {
    cutDelta();
    socket.flush();
  }

  /// Lays out the event as far as the quote that opens its audio.
  private void prepareDelta(CallEvent.Part part) {
    byte[] empty =
        Json.bytes(
            contentEvent("response.output_audio.delta", part)
                .put("event_id", idPrefix + HEX.toHexDigits(0))
                .put("delta", ""));
    base64Offset = empty.length - "\"}".length();
    counterOffset = base64Offset - "\",\"delta\":\"".length() - COUNTER_DIGITS;
    int longest = empty.length + BlockBase64.encodedLength(MAX_DELTA_BYTES);
    if (delta.length < longest) {
      delta = new byte[longest];
      audio = new byte[MAX_DELTA_BYTES];
    }
    System.arraycopy(empty, 0, delta, 0, base64Offset);
    audioPart = part;
  }

  private void cutDelta() throws IOException {
    if (audioLength == 0) {
      return;
    }
    for (int digit = COUNTER_DIGITS - 1, rest = events++; digit >= 0; digit--, rest >>>= 4) {
      delta[counterOffset + digit] = (byte) HEX.toLowHexDigit(rest);
    }
    int end = base64.encode(audio, audioLength, delta, base64Offset);
    delta[end++] = '"';
    delta[end++] = '}';
    audioLength = 0;
    socket.sendText(delta, 0, end);
  }
}
