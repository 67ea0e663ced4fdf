package dev.antiphon.providers.testing.doubao;

import static dev.antiphon.providers.testing.doubao.AstRules.require;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/// One translation session. In manual mode even SessionFinished is the test's to send.
public final class AstSession extends Session {
  private static final int END_OF_SPEECH_MILLIS = 400;
  private static final int MAX_PACKET_MILLIS = 200;
  private static final int MUTED_AFTER_MILLIS = 2000;
  private static final int SUCCESS = 20000000;

  private volatile String id = "";
  private volatile boolean finishing;
  private volatile byte[] sentenceTail = new byte[0];
  private Ear ear;
  private int nextMutedMillis = MUTED_AFTER_MILLIS;

  AstSession(Context context) {
    super(context);
  }

  /// Sends an event that carries nothing.
  public AstSession send(int event) {
    return send(event, Json.of());
  }

  public AstSession send(int event, String text) {
    return send(event, Json.of("text", text));
  }

  /// Sends an event with any fields of the response, by the vendor's names.
  public AstSession send(int event, ObjectNode fields) {
    ObjectNode meta = fields.put("event", event).withObjectProperty("response_meta");
    meta.put("session_id", id).put("status_code", meta.path("status_code").asInt(SUCCESS));
    sendBinary(Proto.encode("Response", fields));
    return this;
  }

  /// A whole source subtitle: 650, sub-word pieces in 651, and 652.
  public AstSession source(String text, int startMillis, int endMillis) {
    return send(650, Json.of("start_time", startMillis))
        .rest(650, text, "", startMillis, endMillis);
  }

  /// A whole translation subtitle: 653, sub-word pieces in 654, and 655.
  public AstSession translation(String text, int startMillis, int endMillis) {
    return send(653, Json.of("start_time", startMillis))
        .rest(653, text, "", startMillis, endMillis);
  }

  /// A whole spoken sentence, whose last bytes ride on 351.
  public AstSession sentence(int tone, int millis) {
    return sentence(Answer.of("", millis).withTone(tone));
  }

  /// Sends 350. The audio that follows is a new Ogg stream.
  public AstSession sentenceStart() {
    voice.restart();
    return send(350);
  }

  public AstSession sentenceEnd() {
    byte[] tail = sentenceTail;
    sentenceTail = new byte[0];
    return send(351, Json.of("data", tail));
  }

  @Override
  public void audio(byte[] bytes) {
    send(352, Json.of("data", bytes));
  }

  /// Bills 10 input audio tokens, 20 output text tokens and 30 output audio tokens.
  public AstSession usage() {
    List<JsonNode> items =
        List.of(
            Json.of("unit", "input_audio_tokens", "quantity", 10),
            Json.of("unit", "output_text_tokens", "quantity", 20),
            Json.of("unit", "output_audio_tokens", "quantity", 30));
    JsonNode billing = Json.of("items", items, "duration_msec", audioMillis());
    return send(154, Json.of("response_meta", Json.of("billing", billing)));
  }

  /// Sends SessionFinished. Closing is left to the client.
  public void finish() {
    finished = true;
    send(152);
  }

  @Override
  void receive(Peer.Message frame) {
    require(frame.opcode() == Peer.BINARY, "a text message");
    JsonNode message = Proto.decode("Request", frame.data());
    int event = message.path("event").asInt();
    String sessionId = message.at("/request_meta/session_id").asText();
    lastInputNanos = System.nanoTime();
    if (event == 100) {
      begin(sessionId, message);
      return;
    }
    require(isStarted(), "an event before SessionStarted");
    require(sessionId.equals(id), "wrong session_id");
    require(!finishing, "an event after FinishSession");
    switch (event) {
      case 200 -> hear(message.at("/source_audio/binary_data"));
      case 102 -> end(message);
      case 201 -> throw Refused.notSimulated("UpdateConfig");
      default -> throw new Refused(Refused.BAD_PARAMETER, "unknown event " + event);
    }
  }

  private void begin(String sessionId, JsonNode message) {
    require(ear == null, "repeated StartSession");
    id = sessionId;
    hub.admission.checkFresh("session_id", sessionId);
    AstRules.checkStart(message);
    voice = AstRules.speaks(message) ? AstRules.voice(message) : null;
    ear = new Ear(this, END_OF_SPEECH_MILLIS, new Subtitles());
    start("StartSession", message);
  }

  private void hear(JsonNode data) {
    byte[] pcm = data instanceof BinaryNode binary ? binary.binaryValue() : new byte[0];
    accept(pcm, Ear.checkPcm(pcm, 1, MAX_PACKET_MILLIS), true);
    ear.pcm(pcm, 1);
    if (ear.quietMillis() < MUTED_AFTER_MILLIS) {
      nextMutedMillis = MUTED_AFTER_MILLIS;
    } else if (ear.quietMillis() >= nextMutedMillis && !manual) {
      nextMutedMillis += 1000;
      send(250, Json.of("muted_duration_ms", ear.quietMillis()));
    }
  }

  private void end(JsonNode message) {
    require(message.at("/source_audio/binary_data").isMissingNode(), "audio in FinishSession");
    finishing = true;
    record("FinishSession", message);
    // In other languages a last sentence with no silence after it is lost.
    if (manual || config().at("/request/source_language").asText().matches("zh|en|zhen")) {
      ear.end();
    }
    if (!manual && !ignoresClose && isOpen()) {
      usage().finish();
    }
  }

  /// The pieces of a subtitle that have not been sent, and its end.
  private AstSession rest(int startEvent, String text, String sent, int start, int end) {
    if (text.startsWith(sent)) {
      int[] rest = text.substring(sent.length()).codePoints().toArray();
      for (int at = 0; at < rest.length; at += 3) {
        send(startEvent + 1, new String(rest, at, Math.min(3, rest.length - at)));
      }
    }
    return send(startEvent + 2, Json.of("text", text, "start_time", start, "end_time", end));
  }

  private AstSession sentence(Answer answer) {
    var plan = new Plan(this);
    plan.add(this::sentenceStart);
    plan.addAudio(answer);
    plan.add(this::sentenceEnd);
    Plan.Step step;
    do {
      step = plan.advance();
    } while (step != null);
    return this;
  }

  @Override
  void lastAudio(byte[] bytes) {
    sentenceTail = bytes;
  }

  @Override
  void sendStarted() {
    send(150);
  }

  @Override
  void sendError(Refusal refusal) {
    JsonNode meta = Json.of("status_code", refusal.code(), "message", refusal.text());
    send(153, Json.of("response_meta", meta));
  }

  @Override
  Duration idleLimit(Optional<Duration> chosen) {
    return finishing ? DoubaoSimulator.UNLIMITED : chosen.orElse(Duration.ofSeconds(8));
  }

  @Override
  void timeOut() {
    refuse(Refusal.PACKET_TIMEOUT);
  }

  private final class Subtitles implements Ear.Listener {
    private String sent = "";

    @Override
    public void began(Heard heard) {
      sent = "";
      send(650, Json.of("start_time", heard.startMillis()));
    }

    @Override
    public void guessed(Heard heard, String text) {
      if (text.startsWith(sent) && text.length() > sent.length()) {
        send(651, text.substring(sent.length()));
        sent = text;
      }
    }

    @Override
    public void ended(Heard heard, String text) {
      rest(650, text, sent, heard.startMillis(), heard.endMillis());
      if (!text.isEmpty()) {
        Answer answer = script.translation.apply(text);
        translation(answer.text, heard.startMillis(), heard.endMillis());
        if (voice != null) {
          sentence(answer);
        }
      }
    }
  }
}
