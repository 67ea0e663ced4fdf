package dev.antiphon.providers.internal.doubao.duplex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.DoubaoJson;
import dev.antiphon.providers.internal.doubao.DoubaoSocket;
import dev.antiphon.providers.internal.doubao.DoubaoErrors;
import dev.antiphon.providers.internal.doubao.Service;
import dev.antiphon.providers.internal.doubao.UsageMeter;
import dev.antiphon.providers.internal.doubao.duplex.DuplexEvent.Transcription.Stage;
import dev.antiphon.providers.internal.transform.EventSource;
import java.util.ArrayList;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// One socket and its one session: the commands, and JSON to events. It runs on the loop's thread,
/// and throws every failure there, which ends the transform.
final class DuplexSession {
  private static final String TRANSCRIPTION = "conversation.item.input_audio_transcription.";

  interface Listener {
    void created(String dialogId);

    void received(DuplexEvent event);

    /// The session is over, and its socket closed.
    void closed();
  }

  private enum State {
    CREATING,
    RUNNING,
    CLOSING,
    CLOSED
  }

  private final UsageMeter meter;
  private final EventSource link;
  private final Listener listener;
  private final DoubaoSocket socket;
  private State state = State.CREATING;

  DuplexSession(DuplexConfig config, String dialogId, EventSource link, Listener listener) {
    this.meter = config.options().meter();
    this.link = link;
    this.listener = listener;
    socket =
        DoubaoSocket.openWithinQuota(
            link.scope(),
            config.account(),
            Service.DUPLEX,
            "",
            event -> link.post(event.size(), () -> handle(event)));
    socket.send(config.sessionCreate(dialogId).toString());
  }

  boolean isRunning() {
    return state == State.RUNNING;
  }

  boolean isClosing() {
    return state == State.CLOSING;
  }

  boolean isClosed() {
    return state == State.CLOSED;
  }

  boolean isBacklogged() {
    return socket.isBacklogged();
  }

  DoubaoErrors errors() {
    return socket.errors();
  }

  void audio(byte[] packet) {
    socket.send(DuplexAudio.append(packet));
  }

  void speak(String text) {
    socket.send(
        DoubaoJson.object().put("type", "speech_text_buffer.commit").put("text", text).toString());
  }

  /// No acknowledgement is awaited, since none need come.
  void cancelResponse() {
    socket.send("{\"type\":\"response.cancel\"}");
  }

  /// Sends the results of one event's calls, by call id, in one message.
  void results(Map<String, String> byCallId) {
    ObjectNode event = DoubaoJson.object().put("type", "conversation.item.create");
    ArrayNode items = event.putArray("items");
    byCallId.forEach(
        (id, result) ->
            items
                .addObject()
                .put("call_id", id)
                .put("role", "tool")
                .putArray("content")
                .addObject()
                .put("type", "input_text")
                .put("text", result));
    socket.send(event.toString());
  }

  /// Asks the service to end a running session. Only usage is reported from now on.
  void finish() {
    state = State.CLOSING;
    socket.sendFarewell();
  }

  void close() {
    state = State.CLOSED;
    socket.close();
    link.close();
    listener.closed();
  }

  private void handle(DoubaoSocket.Event event) {
    switch (event) {
      case DoubaoSocket.Text text -> read(text.message());
      case DoubaoSocket.Binary _ -> fail(errors().of(Kind.PROTOCOL, "sent a binary message"));
      case DoubaoSocket.Failed failed -> fail(failed.cause());
      case DoubaoSocket.Drained _ -> {} // The loop offers its input again.
    }
  }

  private void fail(DoubaoException cause) {
    if (!isClosing()) {
      socket.failed(cause);
      socket.abort();
      throw cause;
    }
    close();
  }

  private void read(String message) {
    JsonNode json = DoubaoJson.parse(message);
    String type = json.path("type").asText("");
    switch (type) {
      case "" -> fail(errors().of(Kind.PROTOCOL, "sent a message that is no JSON event"));
      case "error" -> fail(errors().reported("", message));
      case "session.created" -> {
        if (state == State.CREATING) {
          state = State.RUNNING;
          socket.started();
          socket.setFarewell("{\"type\":\"session.close\"}", DuplexSession::isSessionClosed);
          listener.created(text(json.path("session"), "id"));
        }
      }
      case "session.closed" -> {
        if (state == State.CREATING) {
          throw errors().of(Kind.CONNECTION, "closed the session before it began");
        }
        socket.dropFarewell();
        close();
      }
      default -> {
        if (type.equals("response.done")) {
          report(json.path("response").path("usage"));
        }
        DuplexEvent event = isRunning() ? decode(type, json) : null;
        if (event != null) {
          listener.received(event);
        }
      }
    }
  }

  private static boolean isSessionClosed(String message) {
    return text(DoubaoJson.parse(message), "type").equals("session.closed");
  }

  private @Nullable DuplexEvent decode(String type, JsonNode json) {
    return switch (type) {
      case TRANSCRIPTION + "started" -> heard(Stage.STARTED, json, "");
      case TRANSCRIPTION + "delta" -> heard(Stage.REVISED, json, text(json, "delta"));
      case TRANSCRIPTION + "completed" ->
          heard(
              Stage.COMPLETED,
              json,
              text(json, text(json, "text").isEmpty() ? "transcript" : "text"));
      case TRANSCRIPTION + "failed" -> heard(Stage.FAILED, json, "");
      case "response.output_text.delta" ->
          step(json, new DuplexEvent.TextDelta(text(json, "delta")));
      case "response.output_text.done" -> step(json, new DuplexEvent.TextDone(text(json, "text")));
      case "response.output_audio.started" -> step(json, new DuplexEvent.AudioStarted());
      case "response.output_audio.delta" -> step(json, new DuplexEvent.AudioDelta(audioIn(json)));
      case "response.output_audio.done" -> step(json, new DuplexEvent.AudioDone());
      case "response.function_call_arguments.done" -> step(json, calls(json.path("items")));
      case "response.done" -> step(json, new DuplexEvent.Done());
      default -> null;
    };
  }

  private static DuplexEvent heard(Stage stage, JsonNode json, String text) {
    return new DuplexEvent.Transcription(stage, text(json, "item_id"), text);
  }

  private static DuplexEvent step(JsonNode json, DuplexEvent.Content content) {
    return new DuplexEvent.Step(text(json, "question_id"), text(json, "response_id"), content);
  }

  private static DuplexEvent.Calls calls(JsonNode items) {
    var calls = new ArrayList<DuplexEvent.Call>();
    for (JsonNode item : items) {
      calls.add(
          new DuplexEvent.Call(text(item, "call_id"), text(item, "name"), text(item, "arguments")));
    }
    return new DuplexEvent.Calls(calls);
  }

  private byte[] audioIn(JsonNode json) {
    try {
      return DuplexAudio.ofDelta(json);
    } catch (IllegalArgumentException e) {
      throw errors().of(Kind.PROTOCOL, "sent audio that is not base64");
    }
  }

  private void report(JsonNode usage) {
    JsonNode input = usage.path("input_token_details");
    for (Usage.Modality modality : Usage.Modality.values()) {
      String tokens = modality.name().toLowerCase(Locale.ROOT) + "_tokens";
      meter.report(
          modality,
          Usage.Unit.TOKEN,
          input.path(tokens).asLong(),
          input.path("cached_tokens_details").path(tokens).asLong(),
          usage.path("output_token_details").path(tokens).asLong());
    }
  }

  private static String text(JsonNode json, String field) {
    return json.path(field).asText("");
  }
}
