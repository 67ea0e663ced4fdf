package dev.antiphon.internal.dialect.realtime;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.dialect.wire.BlockBase64;
import dev.antiphon.internal.dialect.wire.WireJson;
import dev.antiphon.internal.limits.CpuBoundWork;
import dev.antiphon.internal.transport.Socket;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.ScratchPool;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Puts events and audio on the socket in order, and numbers the events. Only the writer uses it.
///
/// The frames of one burst leave as one `response.output_audio.delta`, which is sent early if
/// another event comes. That event is laid out once for each message of a reply, and is filled in a
/// borrowed buffer, so a frame allocates nothing.
final class EventWriter {
  /// 200 ms of 24 kHz PCM, the burst that opens a reply.
  private static final int MAX_DELTA_BYTES = 9_600;

  private static final HexFormat HEX = HexFormat.of();
  private static final int COUNTER_DIGITS = 8;
  private static final int MAX_HEAD_BYTES = 1024;
  private static final int LARGE_EVENT_BYTES = 64 << 10;
  private static final ScratchPool<Burst> BURSTS = new ScratchPool<>(Burst::new);

  private static final class Burst {
    final byte[] audio = new byte[MAX_DELTA_BYTES];
    final byte[] event = new byte[MAX_HEAD_BYTES + BlockBase64.encodedLength(MAX_DELTA_BYTES)];
    final BlockBase64 base64 = new BlockBase64();
  }

  private final Socket socket;
  private final String idPrefix = Ids.next("event").substring(0, 18);
  private int events;

  /// Null while no audio waits.
  private @Nullable Burst burst;

  private int audioLength;
  private CallEvent.@Nullable Part audioPart;
  private byte[] emptyDelta = {};

  EventWriter(Socket socket) {
    this.socket = socket;
  }

  static ObjectNode event(String type) {
    return WireJson.object().put("type", type);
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
    sendDelta();
    byte[] bytes = WireJson.bytes(event.put("event_id", idPrefix + HEX.toHexDigits(events++)));
    socket.sendText(bytes, 0, bytes.length);
    if (bytes.length > LARGE_EVENT_BYTES) {
      CpuBoundWork.yieldCarrier();
    }
  }

  void audioAsDelta(CallEvent.Part part, Frame frame) throws IOException {
    if (!Objects.equals(part, audioPart)) { // Mostly the same object, so this is quick.
      sendDelta();
      prepareDelta(part);
    } else if (audioLength + frame.length() > MAX_DELTA_BYTES) {
      sendDelta();
    }
    if (burst == null) {
      burst = BURSTS.take();
    }
    frame.copyTo(burst.audio, audioLength);
    audioLength += frame.length();
  }

  /// For a client that takes all its audio this way.
  void audioAsBinary(Frame frame) throws IOException {
    Burst borrowed = BURSTS.take();
    frame.copyTo(borrowed.audio, 0);
    socket.sendBinary(borrowed.audio, 0, frame.length());
    BURSTS.giveBack(borrowed);
  }

  void flush() throws IOException {
    sendDelta();
    socket.flush();
  }

  /// The part's ids are the server's own, so this stays within [#MAX_HEAD_BYTES].
  private void prepareDelta(CallEvent.Part part) {
    emptyDelta =
        WireJson.bytes(
            contentEvent("response.output_audio.delta", part)
                .put("event_id", idPrefix + HEX.toHexDigits(0))
                .put("delta", ""));
    audioPart = part;
  }

  private void sendDelta() throws IOException {
    Burst full = burst;
    if (full == null) {
      return;
    }
    byte[] delta = full.event;
    int base64Offset = emptyDelta.length - "\"}".length();
    int counterOffset = base64Offset - "\",\"delta\":\"".length() - COUNTER_DIGITS;
    System.arraycopy(emptyDelta, 0, delta, 0, base64Offset);
    for (int digit = COUNTER_DIGITS - 1, rest = events++; digit >= 0; digit--, rest >>>= 4) {
      delta[counterOffset + digit] = (byte) HEX.toLowHexDigit(rest);
    }
    int end = full.base64.encode(full.audio, audioLength, delta, base64Offset);
    delta[end++] = '"';
    delta[end++] = '}';
    audioLength = 0;
    burst = null;
    socket.sendText(delta, 0, end);
    BURSTS.giveBack(full);
  }
}
