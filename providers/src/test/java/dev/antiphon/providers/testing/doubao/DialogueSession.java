package dev.antiphon.providers.testing.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/// One Realtime Dialogue connection. Starting and finishing are answered in manual mode too.
///
/// A `turn` argument gives an event its ids: turn 3 is question `q3` and reply `r3`.
public final class DialogueSession extends Session {
  private static final Shape EMPTY = Shape.of("");
  private static final Shape CONTENT = Shape.of("content! string");

  private enum Stage {
    NEW,
    CONNECTED,
    IN_SESSION,
    DONE
  }

  private volatile String id = "";
  private volatile String dialogId = "";
  private volatile String mode = "";
  private Stage stage = Stage.NEW;
  private DialogueTurns turns;
  private boolean opus;

  DialogueSession(Context context) {
    super(context);
  }

  /// The one that the client gave, or else the one it was given.
  public String dialogId() {
    return dialogId;
  }

  /// Sends any event with any JSON.
  public DialogueSession send(int event, String json) {
    String frameId = event < 100 ? header("X-Api-Connect-Id") : id;
    sendBinary(
        new Frame(Frame.RESPONSE, Frame.EVENT, true, gzip, 0, event, frameId, json.getBytes(UTF_8))
            .encode());
    return this;
  }

  public DialogueSession asrInfo(int turn) {
    return send(450, Json.of("question_id", "q" + turn).toString());
  }

  public DialogueSession hypothesis(String text, boolean interim) {
    return send(
        451, Json.of("results", List.of(Json.of("text", text, "is_interim", interim))).toString());
  }

  public DialogueSession asrEnded() {
    return send(459, "{}");
  }

  public DialogueSession queryConfirmed(int turn) {
    return send(553, Json.of("question_id", "q" + turn).toString());
  }

  public DialogueSession chat(int turn, String piece) {
    return send(550, ids(turn).put("content", piece).toString());
  }

  public DialogueSession chatEnded(int turn) {
    return send(559, ids(turn).toString());
  }

  /// The audio that follows is a new Ogg stream.
  public DialogueSession sentenceStart(int turn, String text) {
    voice.restart();
    return send(350, ids(turn).put("tts_type", "default").put("text", text).toString());
  }

  @Override
  public void audio(byte[] bytes) {
    sendBinary(new Frame(Frame.SPEECH, Frame.EVENT, false, gzip, 0, 352, id, bytes).encode());
  }

  public DialogueSession sentenceEnd(int turn) {
    return send(351, ids(turn).toString());
  }

  public DialogueSession ttsEnded(int turn) {
    return send(359, ids(turn).toString());
  }

  /// Bills text and audio tokens: 10 and 20 in, 3 and 4 cached, 30 and 40 out.
  public DialogueSession usage() {
    return send(
        154,
        """
        {"usage":{"input_text_tokens":10,"input_audio_tokens":20,"cached_text_tokens":3,\
        "cached_audio_tokens":4,"output_text_tokens":30,"output_audio_tokens":40}}\
        """);
  }

  private static ObjectNode ids(int turn) {
    return Json.of("question_id", "q" + turn, "reply_id", "r" + turn);
  }

  @Override
  void receive(Peer.Message message) {
    require(message.opcode() == Peer.BINARY, "a text message");
    Frame frame = Frame.decode(message.data());
    boolean audio = frame.event() == 200;
    require(
        frame.flags() == Frame.EVENT
            && frame.type() == (audio ? Frame.AUDIO : Frame.REQUEST)
            && frame.json() != audio,
        "the frame's type, flags or serialization do not fit its event");
    gzip |= frame.gzip();
    switch (frame.event()) {
      case 1 -> {
        move(Stage.NEW, Stage.CONNECTED, "StartConnection");
        take("StartConnection", EMPTY, frame);
        send(50, "{}");
      }
      case 2 -> {
        move(Stage.CONNECTED, Stage.DONE, "FinishConnection");
        take("FinishConnection", EMPTY, frame);
        acknowledgeEnd(52);
      }
      case 100 -> begin(frame);
      default -> receiveInSession(frame);
    }
  }

  private void begin(Frame frame) {
    move(Stage.CONNECTED, Stage.IN_SESSION, "StartSession");
    id = frame.id();
    hub.admission.checkFresh("the session id", id);
    JsonNode message = Json.parse(frame.payload());
    DialogueRules.checkStart(message);
    String given = message.at("/dialog/dialog_id").asText();
    dialogId = given.isEmpty() ? UUID.randomUUID().toString() : given;
    mode = message.at("/dialog/extra/input_mod").asText("audio");
    opus = message.path("asr").has("audio_info");
    voice = DialogueRules.voice(message.at("/tts/audio_config/format").asText());
    turns = new DialogueTurns(this, message, mode.equals("push_to_talk"));
    start("StartSession", message);
  }

  private void receiveInSession(Frame frame) {
    require(stage == Stage.IN_SESSION && isStarted(), "an event outside a started session");
    require(frame.id().equals(id), "wrong session id");
    lastInputNanos = System.nanoTime();
    switch (frame.event()) {
      case 200 -> hear(frame.payload());
      case 400 -> {
        require(mode.equals("push_to_talk"), "EndASR needs push_to_talk");
        take("EndASR", EMPTY, frame);
        turns.release();
      }
      case 515 -> {
        take("ClientInterrupt", EMPTY, frame);
        turns.clientInterrupt();
      }
      case 501 -> {
        String text = take("ChatTextQuery", CONTENT, frame).path("content").asText();
        Refused.unless(!text.isBlank(), Refused.BAD_PARAMETER, "empty content");
        turns.ask(text);
      }
      case 300 -> turns.recite(take("SayHello", CONTENT, frame).path("content").asText());
      case 102 -> {
        stage = Stage.CONNECTED;
        finished = true;
        take("FinishSession", EMPTY, frame);
        turns.interrupt();
        acknowledgeEnd(152);
      }
      case 201, 500, 502, 510, 511, 512, 513, 514 ->
          throw Refused.notSimulated("event " + frame.event());
      default -> throw new Refused(Refused.BAD_REQUEST, "unknown event " + frame.event());
    }
  }

  private void hear(byte[] packet) {
    require(!mode.equals("text"), "audio in text mode");
    accept(packet, opus ? Ear.checkOpus(packet) : Ear.checkPcm(packet, 1, 20), false);
    turns.hear(packet, opus);
  }

  private JsonNode take(String name, Shape shape, Frame frame) {
    JsonNode body = Json.parse(frame.payload());
    shape.check(body, Refused.BAD_PARAMETER);
    record(name, body);
    return body;
  }

  private void move(Stage from, Stage to, String event) {
    require(stage == from, event + " is out of order");
    stage = to;
  }

  private void acknowledgeEnd(int event) {
    if (!ignoresClose) {
      send(event, "{}");
    }
  }

  @Override
  void sendStarted() {
    send(150, Json.of("dialog_id", dialogId).toString());
  }

  @Override
  void sendError(Refusal refusal) {
    sendBinary(Frame.error(refusal, gzip).encode());
  }

  @Override
  Duration idleLimit(Optional<Duration> chosen) {
    int seconds = mode.equals("audio") ? config().at("/dialog/extra/recv_timeout").asInt(10) : 600;
    return chosen.orElse(Duration.ofSeconds(seconds));
  }

  @Override
  void timeOut() {
    if (mode.equals("audio")) {
      refuse(Refusal.DIALOGUE_NO_AUDIO);
    } else {
      fail(new Refusal(400, 45000003, "Abnormal silence audio"));
    }
  }

  private static void require(boolean acceptable, String problem) {
    Refused.unless(acceptable, Refused.BAD_REQUEST, problem);
  }
}
