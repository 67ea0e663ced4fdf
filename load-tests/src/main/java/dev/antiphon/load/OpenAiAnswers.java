package dev.antiphon.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.antiphon.media.internal.codec.Pcm;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/// The responses of the [LoadOpenAiSimulator], each built once, as a list of writes.
final class OpenAiAnswers {
  private static final int SPEECH_CHUNK_SAMPLES = SpeechClip.RATE / 5;
  private static final byte[] LAST_CHUNK = "0\r\n\r\n".getBytes(US_ASCII);
  private static final String USAGE =
      "\"choices\":[],\"usage\":{\"prompt_tokens\":20,\"completion_tokens\":16,\"total_tokens\":36}";

  final List<byte[]> transcript =
      json("200 OK", "{\"text\":\"" + SimulatedDialogue.QUESTION + "\"}");
  final List<byte[]> models =
      json("200 OK", "{\"object\":\"list\",\"data\":[{\"id\":\"simulated\"}]}");
  final List<byte[]> chat = chat("");
  final List<byte[]> chatWithUsage = chat(event(USAGE));

  private final short[] voice;

  /// By length in samples. The reply's parts have only a few dozen lengths.
  private final Map<Integer, List<byte[]>> speeches = new ConcurrentHashMap<>();

  /// @param voice is looped to make speech, so that an encoder has real work
  OpenAiAnswers(short[] voice) {
    this.voice = voice;
  }

  static List<byte[]> refusal(String why) {
    return json(
        "400 Bad Request\r\nConnection: close",
        "{\"error\":{\"type\":\"invalid_request_error\",\"message\":\"" + why + "\"}}");
  }

  List<byte[]> speech(String text) {
    int samples =
        (int) (SimulatedDialogue.spoken(text).toNanos() * SpeechClip.RATE / 1_000_000_000);
    return speeches.computeIfAbsent(samples, this::speech);
  }

  private List<byte[]> speech(int samples) {
    var chunks = new ArrayList<byte[]>();
    for (int from = 0; from < samples; from += SPEECH_CHUNK_SAMPLES) {
      short[] chunk = new short[Math.min(SPEECH_CHUNK_SAMPLES, samples - from)];
      for (int i = 0; i < chunk.length; i++) {
        chunk[i] = voice[(from + i) % voice.length];
      }
      chunks.add(Pcm.toBytes(chunk, 0, chunk.length));
    }
    return stream("audio/pcm", chunks);
  }

  private static List<byte[]> chat(String usage) {
    var events = new ArrayList<String>();
    for (String token : SimulatedDialogue.REPLY.split("(?=[ .,])", -1)) {
      String role = events.isEmpty() ? "\"role\":\"assistant\"," : "";
      events.add(choice(role + "\"content\":\"" + token + "\"", "null"));
    }
    events.add(choice("", "\"stop\"") + usage + "data: [DONE]\n\n");
    return stream("text/event-stream", events.stream().map(e -> e.getBytes(US_ASCII)).toList());
  }

  private static String choice(String delta, String finish) {
    return event(
        "\"choices\":[{\"index\":0,\"delta\":{%s},\"finish_reason\":%s}]".formatted(delta, finish));
  }

  private static String event(String fields) {
    return "data: {\"id\":\"chatcmpl-simulated\",\"object\":\"chat.completion.chunk\","
        + ("\"created\":1,\"model\":\"simulated\"," + fields + "}\n\n");
  }

  private static List<byte[]> json(String status, String body) {
    String head = "HTTP/1.1 " + status + "\r\nContent-Type: application/json\r\nContent-Length: ";
    return List.of((head + body.length() + "\r\n\r\n" + body).getBytes(US_ASCII));
  }

  private static List<byte[]> stream(String type, List<byte[]> chunks) {
    String head = "HTTP/1.1 200 OK\r\nContent-Type: " + type + "\r\nTransfer-Encoding: chunked";
    var pieces = new ArrayList<byte[]>();
    for (byte[] chunk : chunks) {
      String before = pieces.isEmpty() ? head + "\r\n\r\n" : "";
      byte[] size = (before + Integer.toHexString(chunk.length) + "\r\n").getBytes(US_ASCII);
      pieces.add(join(join(size, chunk), "\r\n".getBytes(US_ASCII)));
    }
    pieces.add(join(pieces.removeLast(), LAST_CHUNK));
    return List.copyOf(pieces);
  }

  private static byte[] join(byte[] first, byte[] second) {
    return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
  }
}
