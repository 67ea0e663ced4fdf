package dev.antiphon.internal.dialect.xiaozhi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.dialect.wire.WireJson;
import dev.antiphon.internal.transport.Socket;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.ring.Frame;
import java.io.IOException;
import java.nio.ByteBuffer;

/// Writes the messages to a device. One thread at a time uses it.
final class DeviceWriter {
  static final int PACKET_MILLIS = 60;

  /// More than any screen shows; the device holds a whole message in its small heap.
  private static final int MAX_SHOWN_CHARACTERS = 500;

  private final Socket socket;
  private final String sessionId;
  private final Framing framing;
  private final ByteBuffer binary = ByteBuffer.allocate(Framing.MAX_MESSAGE_BYTES);

  DeviceWriter(Socket socket, String sessionId, Framing framing) {
    this.socket = socket;
    this.sessionId = sessionId;
    this.framing = framing;
  }

  void hello() throws IOException {
    ObjectNode hello = message("hello").put("transport", "websocket");
    hello
        .putObject("audio_params")
        .put("format", "opus")
        .put("sample_rate", OpusCodec.ENCODER_RATE)
        .put("channels", 1)
        .put("frame_duration", PACKET_MILLIS);
    write(hello);
  }

  void transcript(String text) throws IOException {
    if (!text.isBlank()) {
      write(message("stt").put("text", shown(text)));
    }
  }

  void subtitle(String text) throws IOException {
    write(message("tts").put("state", "sentence_start").put("text", shown(text)));
  }

  void tts(String state) throws IOException {
    write(message("tts").put("state", state));
  }

  void alert(String text) throws IOException {
    write(
        message("alert").put("status", "Error").put("message", shown(text)).put("emotion", "sad"));
  }

  void audio(Frame packet) throws IOException {
    socket.sendBinary(binary.array(), 0, framing.wrap(packet, binary));
  }

  void flush() throws IOException {
    socket.flush();
  }

  private static String shown(String text) {
    String trimmed = text.strip();
    return trimmed.codePointCount(0, trimmed.length()) <= MAX_SHOWN_CHARACTERS
        ? trimmed
        : trimmed.substring(0, trimmed.offsetByCodePoints(0, MAX_SHOWN_CHARACTERS)) + "...";
  }

  private ObjectNode message(String type) {
    return WireJson.object().put("type", type).put("session_id", sessionId);
  }

  private void write(ObjectNode message) throws IOException {
    byte[] utf8 = message.toString().getBytes(UTF_8);
    socket.sendText(utf8, 0, utf8.length);
  }
}
