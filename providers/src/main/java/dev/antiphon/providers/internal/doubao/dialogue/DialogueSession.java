package dev.antiphon.providers.internal.doubao.dialogue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.BadMessageException;
import dev.antiphon.providers.internal.doubao.BinaryFrame;
import dev.antiphon.providers.internal.doubao.DoubaoJson;
import dev.antiphon.providers.internal.doubao.DoubaoSocket;
import dev.antiphon.providers.internal.doubao.DoubaoErrors;
import dev.antiphon.providers.internal.doubao.Service;
import dev.antiphon.providers.internal.transform.EventSource;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// One socket and its one session: the handshake, the commands, and frames to events. It runs on
/// the loop's thread.
final class DialogueSession {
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

  interface Listener {
    void started(String dialogId);

    /// It may throw a [DoubaoException], which fails the session.
    void received(DialogueEvent event);

    void failed(DoubaoException cause);

    /// The service has agreed to [DialogueSession#finish].
    void finished();
  }

  private enum State {
    CONNECTING,
    STARTING,
    RUNNING,
    FINISHING
  }

  private final String id = UUID.randomUUID().toString();
  private final DialogueConfig config;
  private final String dialogId;
  private final EventSource link;
  private final Listener listener;
  private final DoubaoSocket socket;
  private State state = State.CONNECTING;

  DialogueSession(DialogueConfig config, String dialogId, EventSource link, Listener listener) {
    this.config = config;
    this.dialogId = dialogId;
    this.link = link;
    this.listener = listener;
    socket =
        DoubaoSocket.openWithinQuota(
            link.scope(),
            config.account(),
            Service.DIALOGUE,
            Service.DIALOGUE_RESOURCE,
            event -> link.post(event.size(), () -> handle(event)));
    send(START_CONNECTION);
  }

  boolean isRunning() {
    return state == State.RUNNING;
  }

  boolean isBacklogged() {
    return socket.isBacklogged();
  }

  DoubaoErrors errors() {
    return socket.errors();
  }

  void audio(byte[] packet) {
    socket.send(BinaryFrame.audioEvent(TASK_REQUEST, id, packet));
  }

  void endAsr() {
    send(END_ASR);
  }

  void ask(String text) {
    socket.send(BinaryFrame.event(CHAT_TEXT_QUERY, id, DoubaoJson.object().put("content", text)));
  }

  void sayHello(String text) {
    socket.send(BinaryFrame.event(SAY_HELLO, id, DoubaoJson.object().put("content", text)));
  }

  /// Stops the reply, which would otherwise be spoken and billed to its end.
  void interrupt() {
    send(CLIENT_INTERRUPT);
  }

  /// Asks the service to end a running session. Only usage is reported from now on.
  void finish() {
    state = State.FINISHING;
    socket.sendFarewell();
  }

  /// Closes the socket after what is queued. The listener hears no more.
  void close() {
    socket.close();
    link.close();
  }

  /// Drops the socket and what is queued. The listener hears no more.
  void abort(DoubaoException cause) {
    socket.failed(cause);
    socket.abort();
    link.close();
  }

  private void send(int event) {
    socket.send(BinaryFrame.event(event, id, DoubaoJson.object()));
  }

  private void handle(DoubaoSocket.Event event) {
    try {
      switch (event) {
        case DoubaoSocket.Binary binary -> read(socket.frame(binary));
        case DoubaoSocket.Text text -> throw errors().reported("", text.message());
        case DoubaoSocket.Failed failed -> throw failed.cause();
        case DoubaoSocket.Drained _ -> {} // The loop offers its input again.
      }
    } catch (DoubaoException e) {
      listener.failed(e);
    }
  }

  private void read(BinaryFrame frame) {
    switch (frame.event()) {
      case CONNECTION_STARTED -> {
        if (state == State.CONNECTING) {
          state = State.STARTING;
          socket.send(BinaryFrame.event(START_SESSION, id, config.startSession(dialogId)));
        }
      }
      case SESSION_STARTED -> {
        if (state == State.STARTING) {
          String given = socket.json(frame).path("dialog_id").asText("");
          state = State.RUNNING;
          socket.started();
          socket.setFarewell(
              BinaryFrame.event(FINISH_SESSION, id, DoubaoJson.object()).encode(),
              DialogueSession::isSessionFinished);
          listener.started(given);
        }
      }
      case SESSION_FINISHED -> {
        requireFinishing();
        socket.dropFarewell();
        send(FINISH_CONNECTION);
      }
      case CONNECTION_FINISHED -> {
        requireFinishing();
        listener.finished();
      }
      case CONNECTION_FAILED, SESSION_FAILED -> throw reported(frame);
      case USAGE -> report(socket.json(frame).path("usage"));
      default -> {
        DialogueEvent event = decode(frame);
        if (event instanceof DialogueEvent.Trouble trouble && !isRunning()) {
          throw trouble.cause();
        }
        if (event != null && isRunning()) {
          listener.received(event);
        }
      }
    }
  }

  private static boolean isSessionFinished(byte[] message) {
    try {
      return BinaryFrame.decode(message).event() == SESSION_FINISHED;
    } catch (BadMessageException _) {
      return false;
    }
  }

  private void requireFinishing() {
    if (state != State.FINISHING) {
      throw errors().of(Kind.CONNECTION, "ended the session without being asked to");
    }
  }

  private @Nullable DialogueEvent decode(BinaryFrame frame) {
    return switch (frame.event()) {
      case ASR_INFO -> new DialogueEvent.SpeechBegan(questionId(socket.json(frame)));
      case ASR_RESPONSE -> hypothesis(socket.json(frame).path("results"));
      case ASR_ENDED -> new DialogueEvent.SpeechEnded();
      case CHAT_TEXT_QUERY_CONFIRMED ->
          new DialogueEvent.QueryAccepted(questionId(socket.json(frame)));
      case CHAT_RESPONSE -> step(DialogueEvent.Step.Kind.TEXT, frame, "content");
      case CHAT_ENDED -> step(DialogueEvent.Step.Kind.TEXT_ENDED, frame, "content");
      case TTS_SENTENCE_START -> step(DialogueEvent.Step.Kind.SENTENCE_BEGAN, frame, "text");
      case TTS_SENTENCE_END -> step(DialogueEvent.Step.Kind.SENTENCE_ENDED, frame, "text");
      case TTS_ENDED -> step(DialogueEvent.Step.Kind.SPEECH_ENDED, frame, "text");
      case TTS_RESPONSE -> new DialogueEvent.Audio(frame.payload());
      case DIALOG_COMMON_ERROR -> new DialogueEvent.Trouble(reported(frame));
      default -> null;
    };
  }

  private static @Nullable DialogueEvent hypothesis(JsonNode results) {
    String text = results.path(results.size() - 1).path("text").asText("");
    return text.isBlank() ? null : new DialogueEvent.Hypothesis(text);
  }

  private DialogueEvent step(DialogueEvent.Step.Kind kind, BinaryFrame frame, String textField) {
    JsonNode json = socket.json(frame);
    return new DialogueEvent.Step(
        kind, questionId(json), json.path("reply_id").asText(""), json.path(textField).asText(""));
  }

  private static String questionId(JsonNode json) {
    return json.path("question_id").asText("");
  }

  private DoubaoException reported(BinaryFrame frame) {
    return errors().reported("", new String(frame.payload(), StandardCharsets.UTF_8));
  }

  private void report(JsonNode usage) {
    for (Usage.Modality modality : Usage.Modality.values()) {
      String tokens = "_" + modality.name().toLowerCase(Locale.ROOT) + "_tokens";
      config
          .options()
          .meter()
          .report(
              modality,
              Usage.Unit.TOKEN,
              usage.path("input" + tokens).asLong(),
              usage.path("cached" + tokens).asLong(),
              usage.path("output" + tokens).asLong());
    }
  }
}
