package dev.antiphon.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.antiphon.media.internal.codec.AudioFiles;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.testing.RawSocketClient;
import dev.antiphon.testing.ScriptedSpeech;
import dev.antiphon.testing.SimulatedTwilio;
import dev.antiphon.testing.SimulatedTwilioStream;
import io.github.jaredmdobson.concentus.OpusApplication;
import io.github.jaredmdobson.concentus.OpusEncoder;
import io.github.jaredmdobson.concentus.OpusException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;

/// A dialect with a codec: how a call opens, and what its microphone sends.
enum Line {
  REALTIME_PCM,
  REALTIME_OPUS,
  TWILIO,
  XIAOZHI;

  static final int TICK_MILLIS = 60;

  /// A turn's speech and the silence after it. The next turn comes in the middle of the reply.
  static final int TICKS_PER_TURN = 45;

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String OPUS_SESSION =
      """
      {"type":"session.update","session":{"type":"realtime","audio":{
      "input":{"format":{"type":"audio/opus"}},"output":{"format":{"type":"audio/opus"}}}}}
      """;

  RawSocketClient open(int port) throws Exception {
    return switch (this) {
      case REALTIME_PCM -> RawSocketClient.open(port, "/v1/realtime");
      case REALTIME_OPUS ->
          opening(
              RawSocketClient.open(port, "/v1/realtime", "Sec-WebSocket-Protocol: antiphon.v1"),
              OPUS_SESSION);
      case TWILIO -> {
        String start = startOf(webhook(port));
        yield opening(RawSocketClient.open(port, "/twilio/stream"), start);
      }
      case XIAOZHI ->
          opening(
              RawSocketClient.open(port, "/xiaozhi/v1/", "Device-Id: 02:00:00:ab:cd:ef"),
              "{\"type\":\"hello\",\"version\":1,\"transport\":\"websocket\"}",
              "{\"type\":\"listen\",\"state\":\"start\",\"mode\":\"realtime\"}");
    };
  }

  private static RawSocketClient opening(RawSocketClient socket, String... messages)
      throws IOException {
    for (String message : messages) {
      socket.sendText(message);
    }
    return socket;
  }

  /// One at a time, so that the number of idle HTTP connections does not vary.
  private static synchronized SimulatedTwilio.Connect webhook(int port) throws Exception {
    var twilio = SimulatedTwilio.unsigned(port);
    return twilio.follow(twilio.webhook("", SimulatedTwilio.FORM));
  }

  private static String startOf(SimulatedTwilio.Connect connect) {
    return """
    {"event":"start","start":{"streamSid":"%s","callSid":"%s","tracks":["inbound"],
    "customParameters":%s,
    "mediaFormat":{"encoding":"audio/x-mulaw","sampleRate":8000,"channels":1}}}
    """
        .formatted(
            SimulatedTwilioStream.STREAM_SID,
            SimulatedTwilio.CALL_SID,
            JSON.valueToTree(connect.parameters()).toString());
  }

  /// One turn as WebSocket frames, one for each tick.
  List<byte[]> turn() throws IOException, OpusException {
    int rate = this == REALTIME_PCM ? 24_000 : this == TWILIO ? 8_000 : 16_000;
    int step = rate * TICK_MILLIS / 1000;
    short[] all =
        Arrays.copyOf(AudioFiles.read(ScriptedSpeech.hello(), rate), step * TICKS_PER_TURN);
    var opus = new OpusEncoder(16_000, 1, OpusApplication.OPUS_APPLICATION_VOIP);
    opus.setComplexity(0);
    var frames = new ArrayList<byte[]>();
    for (int at = 0; at < all.length; at += step) {
      byte[] pcm = Pcm.toBytes(all, at, step);
      frames.add(
          switch (this) {
            case REALTIME_PCM ->
                text("{\"type\":\"input_audio_buffer.append\",\"audio\":\"%s\"}", pcm);
            case TWILIO ->
                text(
                    "{\"event\":\"media\",\"media\":{\"track\":\"inbound\",\"payload\":\"%s\"}}",
                    SimulatedTwilioStream.muLaw(pcm));
            case REALTIME_OPUS, XIAOZHI -> {
              var packet = new byte[1500];
              int size = opus.encode(all, at, step, packet, 0, packet.length);
              yield RawSocketClient.frame(
                  RawSocketClient.FIN | RawSocketClient.BINARY, Arrays.copyOf(packet, size));
            }
          });
    }
    return frames;
  }

  private static byte[] text(String message, byte[] audio) {
    String json = message.replace("%s", Base64.getEncoder().encodeToString(audio));
    return RawSocketClient.frame(RawSocketClient.FIN | RawSocketClient.TEXT, json.getBytes(UTF_8));
  }
}
