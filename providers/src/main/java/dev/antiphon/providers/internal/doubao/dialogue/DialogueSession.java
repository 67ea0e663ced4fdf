package dev.antiphon.providers.internal.doubao.dialogue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.BinaryFrame;
import dev.antiphon.providers.internal.doubao.RealtimeSession;
import dev.antiphon.providers.internal.doubao.Service;
import dev.antiphon.providers.internal.doubao.dialogue.DialogueEvent.Step;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.transform.EventLoop;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// A session of Dialogue: the handshake, the commands, and frames to events.
final class DialogueSession extends RealtimeSession<DialogueEvent> {
  private static final String RESOURCE_ID = "volc.speech.dialog";

  private static final int START_CONNECTION = 1;
  private static final int FINISH_CONNECTION = 2;
  private static final int CONNECTION_STARTED = 50;
  private static final int CONNECTION_FAILED = 51;
  private static final int CONNECTION_FINISHED = 52;
  private static final int START_SESSION = 100;
  private static final int FINISH_SESSION = 102;
  private static final int SESSION_STARTED = 150;
  private static final int SESSION_FINISHED = 152;
  private static final int SESSION_FAILED = 153;
  private static final int USAGE = 154;
  private static final int TASK_REQUEST = 200;
  private static final int SAY_HELLO = 300;
  private static final int TTS_SENTENCE_START = 350;
  private static final int TTS_SENTENCE_END = 351;
  private static final int TTS_RESPONSE = 352;
  private static final int TTS_ENDED = 359;
  private static final int END_ASR = 400;
  private static final int ASR_INFO = 450;
  private static final int ASR_RESPONSE = 451;
  private static final int ASR_ENDED = 459;
  private static final int CHAT_TEXT_QUERY = 501;
  private static final int CLIENT_INTERRUPT = 515;
  private static final int CHAT_RESPONSE = 550;
  private static final int CHAT_TEXT_QUERY_CONFIRMED = 553;
  private static final int CHAT_ENDED = 559;
  private static final int DIALOG_COMMON_ERROR = 599;

  private final String id = UUID.randomUUID().toString();
  private final DialogueConfig config;
  private boolean connected;

  DialogueSession(
      DialogueConfig config, String dialogId, EventLoop loop, Listener<DialogueEvent> listener) {
    super(config.account, Service.DIALOGUE, dialogId, loop, listener);
    this.config = config;
    connectWithinQuota(RESOURCE_ID);
    send(START_CONNECTION);
  }

  void audio(byte[] packet) {
    socket.send(BinaryFrame.audioEvent(TASK_REQUEST, id, packet).encode());
  }

  void endAsr() {
    send(END_ASR);
  }

  void ask(String text) {
    send(CHAT_TEXT_QUERY, Json.object().put("content", text));
  }

  void sayHello(String text) {
    send(SAY_HELLO, Json.object().put("content", text));
  }

  /// Stops the response, which would otherwise be spoken and billed to its end.
  void interrupt() {
    send(CLIENT_INTERRUPT);
  }

  private void send(int event) {
    send(event, Json.object());
  }

  private void send(int event, JsonNode body) {
    socket.send(BinaryFrame.event(event, id, body).encode());
  }

  @Override
  protected void readBinary(byte[] message) {
    BinaryFrame frame = frame(message);
    switch (frame.event()) {
      case CONNECTION_STARTED -> {
        if (!connected) {
          connected = true;
          send(START_SESSION, config.startSession(dialogId()));
        }
      }
      case SESSION_STARTED -> {
        if (connected && isStarting()) {
          setFinishMessage(
              BinaryFrame.event(FINISH_SESSION, id, Json.object()).encode(),
              answer -> BinaryFrame.decode(answer).event() == SESSION_FINISHED);
          started(frame.body().path("dialog_id").asText(""));
        }
      }
      case SESSION_FINISHED -> {
        requireFinishing();
        socket.setFinalMessage(null);
        send(FINISH_CONNECTION);
      }
      case CONNECTION_FINISHED -> {
        requireFinishing();
        finished();
      }
      case CONNECTION_FAILED, SESSION_FAILED -> throw reported(frame);
      case USAGE -> report(frame.body().path("usage"));
      default -> {
        DialogueEvent event = decode(frame);
        if (event instanceof DialogueEvent.CommonError error && !isRunning()) {
          throw error.cause();
        }
        if (event != null && isRunning()) {
          deliver(event);
        }
      }
    }
  }

  private void requireFinishing() {
    if (!isFinishing()) {
      throw errors.of(Kind.CONNECTION, "ended the session without being asked to");
    }
  }

  private @Nullable DialogueEvent decode(BinaryFrame frame) {
    return switch (frame.event()) {
      case ASR_INFO -> new DialogueEvent.SpeechBegan(questionId(frame.body()));
      case ASR_RESPONSE -> hypothesis(frame.body().path("results"));
      case ASR_ENDED -> new DialogueEvent.SpeechEnded();
      case CHAT_TEXT_QUERY_CONFIRMED -> new DialogueEvent.QueryAccepted(questionId(frame.body()));
      case CHAT_RESPONSE -> step(Step.Kind.TEXT, frame, "content");
      case CHAT_ENDED -> step(Step.Kind.TEXT_ENDED, frame, "content");
      case TTS_SENTENCE_START -> step(Step.Kind.SENTENCE_BEGAN, frame, "text");
      case TTS_SENTENCE_END -> step(Step.Kind.SENTENCE_ENDED, frame, "text");
      case TTS_ENDED -> step(Step.Kind.SPEECH_ENDED, frame, "text");
      case TTS_RESPONSE -> new DialogueEvent.Audio(frame.payload());
      case DIALOG_COMMON_ERROR -> new DialogueEvent.CommonError(reported(frame));
      default -> null;
    };
  }

  private static @Nullable DialogueEvent hypothesis(JsonNode results) {
    String text = results.path(results.size() - 1).path("text").asText("");
    return text.isBlank() ? null : new DialogueEvent.Hypothesis(text);
  }

  private DialogueEvent step(Step.Kind kind, BinaryFrame frame, String textField) {
    JsonNode json = frame.body();
    return new Step(
        kind, questionId(json), json.path("reply_id").asText(""), json.path(textField).asText(""));
  }

  private static String questionId(JsonNode json) {
    return json.path("question_id").asText("");
  }

  private DoubaoException reported(BinaryFrame frame) {
    return errors.reported("", new String(frame.payload(), StandardCharsets.UTF_8));
  }

  private void report(JsonNode usage) {
    for (Usage.Modality modality : Usage.Modality.values()) {
      String tokens = "_" + modality.name().toLowerCase(Locale.ROOT) + "_tokens";
      config.reportUsage(
          modality,
          Usage.Unit.TOKEN,
          usage.path("input" + tokens).asLong(),
          usage.path("cached" + tokens).asLong(),
          usage.path("output" + tokens).asLong());
    }
  }
}
