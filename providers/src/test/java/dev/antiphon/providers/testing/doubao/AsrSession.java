package dev.antiphon.providers.testing.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/// One streaming recognition. In manual mode even the final response is the test's to send.
public final class AsrSession extends Session {
  private static final int MAX_PACKET_MILLIS = 200;
  private static final int NOSTREAM_DELAY_MILLIS = 15_000;

  private final AtomicInteger responses = new AtomicInteger();
  private final List<JsonNode> settled = new ArrayList<>();
  private JsonNode hypothesis;
  private boolean changed;
  private Ear ear;
  private boolean numbered;
  private int sequence;
  private volatile boolean lastReceived;

  AsrSession(Context context) {
    super(context);
  }

  public AsrSession partial(String text) {
    return respond(result(List.of(utterance(text, 0, audioMillis(), false))).toString(), false);
  }

  public AsrSession definite(String text, int startMillis, int endMillis) {
    return respond(
        result(List.of(utterance(text, startMillis, endMillis, true))).toString(), false);
  }

  /// Sends a last response with no text, and closes.
  public void finish() {
    respond(result(List.of()).toString(), true);
  }

  /// Sends any JSON as a response, and closes if it is the last.
  public AsrSession respond(String json, boolean last) {
    int number = responses.incrementAndGet();
    int flags = Frame.NUMBERED | (last ? Frame.LAST : 0);
    // Reports differ on the sign of the last sequence.
    int signed = last && number % 2 == 0 ? -number : number;
    finished |= last;
    sendBinary(
        new Frame(Frame.RESPONSE, flags, true, gzip, signed, 0, "", json.getBytes(UTF_8)).encode());
    if (last) {
      closeNormally("finish last sequence");
    }
    return this;
  }

  @Override
  public void audio(byte[] bytes) {
    throw new UnsupportedOperationException("ASR sends no audio");
  }

  @Override
  void receive(Peer.Message message) {
    require(message.opcode() == Peer.BINARY, "a text message");
    Frame frame = Frame.decode(message.data());
    require(frame.flags() < Frame.EVENT, "ASR has no events");
    require(!lastReceived, "a packet after the last");
    lastInputNanos = System.nanoTime();
    checkSequence(frame);
    if (ear == null) {
      require(
          frame.type() == Frame.REQUEST && frame.json() && !frame.has(Frame.LAST),
          "the first frame must be the JSON request");
      begin(frame);
    } else {
      require(
          frame.type() == Frame.AUDIO && !frame.json(), "only raw audio may follow the request");
      hear(frame.payload(), frame.has(Frame.LAST));
    }
  }

  private void checkSequence(Frame frame) {
    if (++sequence == 1) {
      numbered = frame.has(Frame.NUMBERED);
    }
    int expected = frame.has(Frame.LAST) ? -sequence : sequence;
    if (numbered != frame.has(Frame.NUMBERED) || (numbered && frame.number() != expected)) {
      throw Frame.malformed(
          "autoAssignedSequence (%d) mismatch sequence in request (%d)"
              .formatted(expected, frame.number()));
    }
  }

  private void begin(Frame frame) {
    JsonNode message = Json.parse(frame.payload());
    gzip |= frame.gzip();
    AsrRules.check(message, path());
    int sentenceGap = message.at("/request/vad_segment_duration").asInt(3000);
    ear = new Ear(this, message.at("/request/end_window_size").asInt(sentenceGap), new Results());
    start("Request", message);
  }

  private void hear(byte[] pcm, boolean last) {
    if (!last || pcm.length > 0) {
      int channels = config().at("/audio/channel").asInt(1);
      if (path().endsWith("_nostream")) {
        pace.excuseGap(); // It takes recordings, at any pace.
      }
      accept(pcm, Ear.checkPcm(pcm, channels, MAX_PACKET_MILLIS), false);
      ear.pcm(pcm, channels);
    }
    if (last) {
      lastReceived = true;
      ear.end();
      record("LastPacket", Json.of());
    }
    if (!manual && isOpen() && isStarted() && (last || changed || !path().endsWith("_async"))) {
      report(last);
    }
  }

  private void report(boolean last) {
    var utterances = new ArrayList<JsonNode>();
    if (last || !path().endsWith("_nostream") || audioMillis() >= NOSTREAM_DELAY_MILLIS) {
      utterances.addAll(settled);
      if (hypothesis != null) {
        utterances.add(hypothesis);
      }
      if (config().at("/request/result_type").asText().equals("single")) {
        settled.clear();
      }
    }
    changed = false;
    respond(result(utterances).toString(), last);
  }

  private JsonNode result(List<JsonNode> utterances) {
    String text =
        utterances.stream().map(u -> u.path("text").asText()).collect(Collectors.joining());
    ObjectNode result = Json.of("additions", Json.of("log_id", logId()), "text", text);
    if (!utterances.isEmpty() && config().at("/request/show_utterances").asBoolean()) {
      result.putArray("utterances").addAll(utterances);
    }
    return Json.of("audio_info", Json.of("duration", audioMillis()), "result", result);
  }

  private static JsonNode utterance(String text, int start, int end, boolean definite) {
    return Json.of("definite", definite, "start_time", start, "end_time", end, "text", text);
  }

  @Override
  void sendStarted() {
    respond(result(List.of()).toString(), false);
  }

  @Override
  void sendError(Refusal refusal) {
    sendBinary(Frame.error(refusal, gzip).encode());
  }

  @Override
  Duration idleLimit(Optional<Duration> chosen) {
    return lastReceived ? DoubaoSimulator.UNLIMITED : chosen.orElse(Duration.ofSeconds(8));
  }

  @Override
  void timeOut() {
    fail(Refusal.PACKET_TIMEOUT);
  }

  private static void require(boolean acceptable, String problem) {
    Refused.unless(acceptable, Refused.BAD_REQUEST, problem);
  }

  private final class Results implements Ear.Listener {
    @Override
    public void began(Heard heard) {}

    @Override
    public void guessed(Heard heard, String text) {
      hypothesis = utterance(text, heard.startMillis(), heard.endMillis(), false);
      changed = true;
    }

    @Override
    public void ended(Heard heard, String text) {
      settled.add(utterance(text, heard.startMillis(), heard.endMillis(), true));
      hypothesis = null;
      changed = true;
    }
  }
}
