package dev.antiphon.providers.testing.doubao;

import static dev.antiphon.providers.testing.doubao.DuplexRules.require;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/// One Realtime Duplex connection. Creating and closing are answered in manual mode too.
///
/// A `turn` argument gives an event its ids. As at the service, those of a response's text differ
/// from those of its audio. [#sendText] sends any other event.
public final class DuplexSession extends Session {
  private static final String TRANSCRIPTION = "conversation.item.input_audio_transcription.";

  /// Packets this short mean discontinuous transmission, and do not keep the session alive.
  private static final int DTX_BYTES = 3;

  private final Set<String> unansweredCalls = ConcurrentHashMap.newKeySet();
  private final AtomicInteger calls = new AtomicInteger();
  private volatile String dialogId = "";
  private volatile int speakingTurn;
  private volatile boolean muted;
  private DuplexTurns turns;
  private boolean opus;

  DuplexSession(Context context) {
    super(context);
  }

  /// The one that the client gave, or else the one it was given.
  public String dialogId() {
    return dialogId;
  }

  public DuplexSession transcriptionStarted(int turn) {
    return send(TRANSCRIPTION + "started", Json.of("item_id", "item" + turn));
  }

  /// The whole hypothesis so far.
  public DuplexSession hypothesis(int turn, String text) {
    return send(TRANSCRIPTION + "delta", Json.of("item_id", "item" + turn, "delta", text));
  }

  public DuplexSession transcriptionCompleted(int turn, String text) {
    return send(TRANSCRIPTION + "completed", Json.of("item_id", "item" + turn, "text", text));
  }

  public DuplexSession textDelta(int turn, String delta) {
    return send("response.output_text.delta", ids(turn, "t").put("delta", delta));
  }

  public DuplexSession textDone(int turn, String text) {
    return send("response.output_text.done", ids(turn, "t").put("text", text));
  }

  /// The audio that follows has this turn's ids, and is a new Ogg stream.
  public DuplexSession audioStarted(int turn) {
    speakingTurn = turn;
    voice.restart();
    return send("response.output_audio.started", ids(turn, "a").put("tts_type", "default"));
  }

  @Override
  public void audio(byte[] bytes) {
    send("response.output_audio.delta", ids(speakingTurn, "a").put("delta", bytes));
  }

  public DuplexSession audioDone(int turn) {
    return send("response.output_audio.done", ids(turn, "a"));
  }

  /// Bills text and audio tokens: 10 and 20 in, 3 and 4 cached, 30 and 40 out.
  public DuplexSession responseDone() {
    sendText(
        """
        {"type":"response.done","response":{"usage":{"total_tokens":107,"input_tokens":30,\
        "output_tokens":70,"input_token_details":{"text_tokens":10,"audio_tokens":20,\
        "image_tokens":0,"cached_tokens":7,"cached_tokens_details":{"text_tokens":3,\
        "audio_tokens":4,"image_tokens":0}},"output_token_details":{"text_tokens":30,\
        "audio_tokens":40,"image_tokens":0}}}}\
        """);
    return this;
  }

  public DuplexSession canceled() {
    return send("response.canceled", Json.of());
  }

  /// Sends `session.closed` unasked.
  public DuplexSession sessionClosed() {
    return send("session.closed", Json.of());
  }

  /// Sends calls in one event, under the ids given.
  public DuplexSession functionCalls(List<String> ids, List<Answer.Call> calls) {
    ObjectNode event = Json.of();
    for (int i = 0; i < calls.size(); i++) {
      Answer.Call call = calls.get(i);
      event
          .withArrayProperty("items")
          .add(Json.of("call_id", ids.get(i), "name", call.name(), "arguments", call.arguments()));
    }
    unansweredCalls.addAll(ids);
    return send("response.function_call_arguments.done", event);
  }

  public DuplexSession functionCall(String id, String name, String arguments) {
    return functionCalls(List.of(id), List.of(new Answer.Call(name, arguments)));
  }

  /// Every session counts from `call1`.
  String nextCallId() {
    return "call" + calls.incrementAndGet();
  }

  DuplexSession send(String type, ObjectNode fields) {
    sendText(Json.of("type", type).setAll(fields).toString());
    return this;
  }

  private static ObjectNode ids(int turn, String track) {
    return Json.of("question_id", "q" + turn + track, "response_id", "r" + turn + track);
  }

  @Override
  void receive(Peer.Message frame) {
    require(frame.opcode() == Peer.TEXT, "a binary message");
    JsonNode message = Json.parse(frame.data());
    String type = message.path("type").asText();
    if (type.equals("session.create")) {
      begin(message);
      return;
    }
    require(isStarted(), "an event before session.created");
    require(!finished, "an event after session.close");
    switch (type) {
      case "input_audio_buffer.append" -> hear(DuplexRules.audio(message));
      case "conversation.item.create" -> takeResults(message);
      case "input_audio_buffer.commit" -> take(message, turns::commit);
      case "response.cancel" -> take(message, turns::cancel);
      case "input_audio_mute.commit" -> take(message, () -> mute(true));
      case "input_audio_unmute.commit" -> take(message, () -> mute(false));
      case "speech_text_buffer.commit" -> {
        DuplexRules.SPEECH_TEXT.check(message, Refused.BAD_REQUEST);
        record(type, message);
        turns.recite(message.path("text").asText());
      }
      case "session.close" -> take(message, this::end);
      default ->
          throw type.matches(
                  "session.update|speech_text_buffer.*|conversation.item.(update|retrieve|delete)")
              ? Refused.notSimulated(type)
              : new Refused(Refused.BAD_REQUEST, "unknown event name:" + type);
    }
  }

  private void begin(JsonNode message) {
    require(turns == null, "a second session.create");
    DuplexRules.checkSession(message);
    String given = message.at("/session/id").asText();
    dialogId = given.isEmpty() ? UUID.randomUUID().toString() : given;
    opus = message.at("/session/audio/input/format/type").asText().equals("speech_opus");
    voice = DialogueRules.voice(message.at("/session/audio/output/format/type").asText());
    turns = new DuplexTurns(this, message);
    start("session.create", message);
  }

  private void take(JsonNode message, Runnable effect) {
    DuplexRules.BARE.check(message, Refused.BAD_REQUEST);
    record(message.path("type").asText(), message);
    effect.run();
  }

  private void hear(byte[] packet) {
    require(!muted, "audio while muted");
    if (!opus || packet.length > DTX_BYTES) {
      lastInputNanos = System.nanoTime();
    }
    accept(packet, opus ? Ear.checkOpus(packet) : Ear.checkPcm(packet, 1, 20), true);
    turns.hear(packet, opus);
  }

  private void mute(boolean on) {
    lastInputNanos = System.nanoTime();
    pace.excuseGap();
    muted = on;
  }

  /// The service drops a faulty result without a word, so only the list of violations shows it.
  private void takeResults(JsonNode message) {
    try {
      DuplexRules.TOOL_RESULTS.check(message, Refused.BAD_REQUEST);
      require(!message.path("items").isEmpty(), "no items");
      for (JsonNode item : message.path("items")) {
        String id = item.path("call_id").asText();
        require(item.path("content").size() == 1, "a result has one text");
        require(unansweredCalls.remove(id), "unknown or answered call_id " + id);
        turns.result(id, item.at("/content/0/text").asText());
      }
      if (!manual) {
        send("conversation.item.added", Json.of("items", message.path("items")));
      }
    } catch (Refused refused) {
      hub.violation(service, "a tool result was dropped: " + refused.refusal.text());
    }
    record("conversation.item.create", message);
  }

  private void end() {
    finished = true;
    turns.interrupt(() -> {});
    if (!ignoresClose) {
      sessionClosed();
    }
  }

  @Override
  void sendStarted() {
    send("session.created", Json.of("session", Json.of("id", dialogId)));
  }

  @Override
  void sendError(Refusal refusal) {
    String kind = refusal.code() < 50000000 ? "invalid_request_error" : "server_error";
    JsonNode error =
        Json.of("type", kind, "code", String.valueOf(refusal.code()), "message", refusal.text());
    send("error", Json.of("error", error));
  }

  @Override
  Duration idleLimit(Optional<Duration> chosen) {
    return muted ? DoubaoSimulator.UNLIMITED : chosen.orElse(Duration.ofSeconds(60));
  }

  @Override
  void timeOut() {
    refuse(Refusal.DUPLEX_NO_AUDIO);
  }
}
