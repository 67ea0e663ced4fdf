package dev.antiphon.providers.internal.doubao.duplex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.BadMessageException;
import dev.antiphon.providers.internal.doubao.RealtimeSession;
import dev.antiphon.providers.internal.doubao.Service;
import dev.antiphon.providers.internal.doubao.duplex.DuplexEvent.Transcription.Stage;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.transform.EventLoop;
import java.util.ArrayList;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// A session of Duplex: the commands, and JSON to events.
final class DuplexSession extends RealtimeSession<DuplexEvent> {
  private static final String TRANSCRIPTION = "conversation.item.input_audio_transcription.";

  private final DuplexConfig config;

  DuplexSession(
      DuplexConfig config, String dialogId, EventLoop loop, Listener<DuplexEvent> listener) {
    super(config.account, Service.DUPLEX, dialogId, loop, listener);
    this.config = config;
    if (config.account.apiKey().isEmpty()) {
      failSoon(
          errors.of(Kind.CREDENTIALS, "needs an API key, and takes no app id with an access key"));
    } else {
      connectWithinQuota("");
      socket.send(config.sessionCreate(dialogId).toString());
    }
  }

  void audio(byte[] packet) {
    socket.send(DuplexAudio.append(packet));
  }

  void speak(String text) {
    socket.send(
        Json.object().put("type", "speech_text_buffer.commit").put("text", text).toString());
  }

  /// No acknowledgement is awaited, since none need come.
  void cancelResponse() {
    socket.send("{\"type\":\"response.cancel\"}");
  }

  /// Sends the results of one event's calls, by call id, in one message.
  void results(Map<String, String> byCallId) {
    ObjectNode event = Json.object().put("type", "conversation.item.create");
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

  @Override
  protected void readBinary(byte[] message) {
    throw new BadMessageException("a binary message");
  }

  @Override
  protected void readText(String message) {
    JsonNode json = Json.parse(message);
    String type = json.path("type").asText("");
    switch (type) {
      case "" -> throw new BadMessageException("a message that is no JSON event");
      case "error" -> throw errors.reported("", message);
      case "session.created" -> {
        if (isStarting()) {
          socket.setFinalMessage("{\"type\":\"session.close\"}", DuplexSession::isSessionClosed);
          started(text(json.path("session"), "id"));
        }
      }
      case "session.closed" -> {
        if (isStarting()) {
          throw errors.of(Kind.CONNECTION, "closed the session before it began");
        }
        socket.setFinalMessage(null);
        finished();
      }
      default -> {
        if (type.equals("response.done")) {
          report(json.path("response").path("usage"));
        }
        DuplexEvent event = isRunning() ? decode(type, json) : null;
        if (event != null) {
          deliver(event);
        }
      }
    }
  }

  private static boolean isSessionClosed(Object message) {
    return message instanceof String json
        && text(Json.parse(json), "type").equals("session.closed");
  }

  private @Nullable DuplexEvent decode(String type, JsonNode json) {
    return switch (type) {
      case TRANSCRIPTION + "started" -> transcription(Stage.STARTED, json, "");
      case TRANSCRIPTION + "delta" -> transcription(Stage.REVISED, json, text(json, "delta"));
      case TRANSCRIPTION + "completed" ->
          transcription(
              Stage.COMPLETED,
              json,
              text(json, text(json, "text").isEmpty() ? "transcript" : "text"));
      case TRANSCRIPTION + "failed" -> transcription(Stage.FAILED, json, "");
      case "response.output_text.delta" ->
          step(json, new DuplexEvent.TextDelta(text(json, "delta")));
      case "response.output_text.done" -> step(json, new DuplexEvent.TextDone(text(json, "text")));
      case "response.output_audio.started" -> step(json, new DuplexEvent.AudioStarted());
      case "response.output_audio.delta" ->
          step(json, new DuplexEvent.AudioDelta(DuplexAudio.ofDelta(json)));
      case "response.output_audio.done" -> step(json, new DuplexEvent.AudioDone());
      case "response.function_call_arguments.done" -> step(json, calls(json.path("items")));
      case "response.done" -> step(json, new DuplexEvent.Done());
      default -> null;
    };
  }

  private static DuplexEvent transcription(Stage stage, JsonNode json, String text) {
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

  private void report(JsonNode usage) {
    JsonNode input = usage.path("input_token_details");
    for (Usage.Modality modality : Usage.Modality.values()) {
      String tokens = modality.name().toLowerCase(Locale.ROOT) + "_tokens";
      config.reportUsage(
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
