package dev.antiphon.internal.dialect.xiaozhi;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.internal.codec.Pcm;
import io.github.jaredmdobson.concentus.OpusDecoder;
import io.github.jaredmdobson.concentus.OpusException;
import io.github.jaredmdobson.concentus.OpusPacketInfo;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/// What xiaozhi firmware does with a server's messages, with each silent loss kept as a fault. It
/// takes the worst of the versions: `tts stop` and a close also cut off what is queued.
///
/// A message is known only to have come between `earliest` and now, and gets the benefit of that
/// doubt, so a busy machine causes no fault. Its owner's lock guards it.
final class SimulatedFirmware {
  static final int RATE = 48_000;
  private static final int QUEUE_PACKETS = 40;
  private static final long PACKET_NANOS = 60_000_000;

  /// How long `tts start` takes to reach the task that empties the queue. A guess.
  private static final long START_NANOS = 50_000_000;

  enum State {
    CONNECTING,
    IDLE,
    LISTENING,
    SPEAKING,
    CLOSED
  }

  final List<String> faults = new ArrayList<>();

  /// Such as `stt hello`, `start`, `say Hello.`, `stop`, `alert …` and `close 1000`.
  final List<String> log = new ArrayList<>();

  final ByteArrayOutputStream played = new ByteArrayOutputStream();
  State state = State.CONNECTING;
  String mode = "auto";
  String sessionId = "";
  int packets;
  int deepestQueue;

  /// The user has cut the reply off, so what is still on its way is not missed.
  boolean aborted;

  private final int version;
  private final OpusDecoder decoder = new OpusDecoder(RATE, 1);
  private long startedAt;
  private long playsUntil = System.nanoTime();

  SimulatedFirmware(int version) throws OpusException {
    this.version = version;
  }

  boolean isMicrophoneOn() {
    return state == State.LISTENING || (state == State.SPEAKING && mode.equals("realtime"));
  }

  /// Returns whether the device now sends `listen start`.
  boolean text(JsonNode message, long earliest) {
    String type = message.path("type").asText();
    check(type.equals("hello") == (state == State.CONNECTING), "out of place: " + message);
    switch (type) {
      case "hello" -> hello(message);
      case "stt" -> log.add("stt " + required(message, "text"));
      case "alert" -> {
        required(message, "status");
        required(message, "emotion");
        log.add("alert " + required(message, "message"));
      }
      case "tts" -> {
        return tts(message, earliest);
      }
      default -> faults.add("unknown message: " + message);
    }
    return false;
  }

  private void hello(JsonNode hello) {
    check(required(hello, "transport").equals("websocket"), "another transport");
    check(hello.at("/audio_params/frame_duration").asInt(60) == 60, "not 60 ms");
    int rate = hello.at("/audio_params/sample_rate").asInt(24_000);
    check(List.of(8_000, 12_000, 16_000, 24_000, 48_000).contains(rate), "no Opus rate");
    sessionId = hello.path("session_id").asText();
    check(sessionId.matches("[\\w-]*"), "a session id that needs escaping");
    state = State.IDLE;
  }

  private boolean tts(JsonNode message, long earliest) {
    switch (required(message, "state")) {
      case "sentence_start" -> log.add("say " + required(message, "text"));
      case "start" -> {
        log.add("start");
        if (state != State.SPEAKING) {
          state = State.SPEAKING;
          startedAt = earliest;
          aborted = false;
        }
      }
      case "stop" -> {
        log.add("stop");
        if (state == State.SPEAKING) {
          // With the microphone on, the user's voice may be what has stopped the reply.
          emptyQueue("tts stop", aborted || mode.equals("realtime"));
          state = mode.equals("manual") ? State.IDLE : State.LISTENING;
          return mode.equals("auto");
        }
      }
      default -> faults.add("unknown state: " + message);
    }
    return false;
  }

  void binary(byte[] message, long earliest) throws OpusException {
    long now = System.nanoTime();
    int at = payloadStart(ByteBuffer.wrap(message));
    int samples = OpusPacketInfo.getNumSamples(message, at, message.length - at, RATE);
    check(samples == RATE * 60 / 1000, "a packet of " + samples * 1000 / RATE + " ms");
    if (state != State.SPEAKING) {
      check(aborted, "audio was dropped in " + state);
      return;
    }
    check(now - startedAt >= START_NANOS, "audio was dropped right behind tts start");
    playsUntil = Math.max(playsUntil, earliest) + PACKET_NANOS;
    deepestQueue = Math.max(deepestQueue, (int) Math.ceilDiv(playsUntil - now, PACKET_NANOS));
    check(deepestQueue <= QUEUE_PACKETS, "audio was dropped from a full queue");
    var pcm = new short[RATE * 120 / 1000];
    int count = decoder.decode(message, at, message.length - at, pcm, 0, pcm.length, false);
    played.writeBytes(Pcm.toBytes(pcm, 0, count));
    packets++;
  }

  private int payloadStart(ByteBuffer message) {
    if (version == 2) {
      check(message.getChar() == 2 && message.getChar() == 0, "a wrong version or type");
      message.getLong();
      check(message.getInt() == message.remaining(), "a wrong payload_size");
    } else if (version == 3) {
      check(message.get() == 0, "a wrong type");
      message.get();
      check(message.getChar() == message.remaining(), "a wrong payload_size");
    }
    return message.position();
  }

  void closed(int code) {
    log.add("close " + code);
    emptyQueue("the close", code != 1000);
    state = State.CLOSED;
  }

  void emptyQueue(String cause, boolean intended) {
    long now = System.nanoTime();
    check(intended || playsUntil <= now, cause + " cut off queued audio");
    playsUntil = Math.min(playsUntil, now);
  }

  private String required(JsonNode message, String field) {
    check(message.path(field).isTextual(), "no " + field + " in " + message);
    return message.path(field).asText();
  }

  private void check(boolean holds, String fault) {
    if (!holds) {
      faults.add(fault);
    }
  }
}
