package dev.antiphon.providers.testing.streaming;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.http.Json;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// A strict stand-in for Cartesia's `/tts/websocket`. It speaks a context once its input has ended,
/// and a cancelled context gets one more chunk and no `done`.
public final class CartesiaSimulator extends SynthesisSimulator {
  private static final Set<String> FIELDS =
      Set.of(
          ("context_id model_id transcript voice output_format continue language add_timestamps"
                  + " add_phoneme_timestamps use_normalized_timestamps flush max_buffer_delay_ms"
                  + " generation_config pronunciation_dict_id")
              .split(" ", -1));

  @Override
  Handler admit(Connection connection) {
    Refused.unless(connection.path().equals("/tts/websocket"), 404, "", "Not found.");
    Refused.unless(
        connection.header("Authorization").equals("Bearer " + API_KEY),
        401,
        "",
        "Invalid API key.");
    Refused.unless(
        connection.header("Cartesia-Version").matches("\\d{4}-\\d\\d-\\d\\d"),
        400,
        "",
        "Cartesia-Version is required.");
    return new Contexts(connection);
  }

  @Override
  ObjectNode refusalBody(Refused refused) {
    return Json.object()
        .put("error_code", refused.code.isEmpty() ? null : refused.code)
        .put("title", "Request failed")
        .put("message", refused.getMessage())
        .put("request_id", "simulated");
  }

  @Override
  Duration idleLimit(Connection connection) {
    return Duration.ofMinutes(5);
  }

  private final class Contexts implements Handler {
    private final Connection connection;
    private final Map<String, Context> contexts = new HashMap<>();

    Contexts(Connection connection) {
      this.connection = connection;
    }

    @Override
    public void text(JsonNode message) {
      String id = Json.text(message, "context_id");
      Refused.unless(id.matches("[\\w-]+"), 1008, "", "A context needs an id.");
      Context context = contexts.computeIfAbsent(id, _ -> new Context(connection, id));
      if (message.path("cancel").asBoolean()) {
        context.cancelled = true;
        return;
      }
      try {
        check(message);
        context.add(message);
      } catch (Refused refused) {
        violation(refused);
        context.refuse(refused);
      }
    }

    @Override
    public void refuse(Refused refusal) {
      connection.close(refusal.status, String.valueOf(refusal.getMessage()));
    }

    @Override
    public void idle() {
      connection.close(1000, "connection idle timeout");
    }
  }

  private static void check(JsonNode request) {
    requireKnownFields(request, FIELDS, 400);
    Refused.unless(
        Json.text(request, "model_id").matches("sonic-(2|3|3\\.5|turbo)"),
        404,
        "model_not_found",
        "The model is not valid, make sure it is a valid model ID.");
    Refused.unless(
        request.at("/voice/mode").asText().equals("id")
            && request
                .at("/voice/id")
                .asText()
                .matches("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
        404,
        "voice_not_found",
        "The voice was not found.");
    JsonNode format = request.path("output_format");
    Refused.unless(
        Json.text(format, "container").equals("raw")
            && Json.text(format, "encoding").equals("pcm_s16le")
            && RATES.contains(format.path("sample_rate").intValue()),
        400,
        "",
        "Invalid output_format.");
    Refused.unless(
        request.path("language").asText("en").matches("en|de|es|fr|ja|pt|zh"),
        400,
        "language_not_supported",
        "The language is not supported.");
    double speed = request.at("/generation_config/speed").asDouble(1);
    Refused.unless(speed >= 0.6 && speed <= 1.5, 400, "", "The speed is out of range.");
  }

  private final class Context implements Replies {
    private final Connection connection;
    private final String id;
    private final StringBuilder text = new StringBuilder();
    private boolean inputEnded;
    private boolean timestamps;
    private volatile boolean cancelled;

    Context(Connection connection, String id) {
      this.connection = connection;
      this.id = id;
    }

    void add(JsonNode request) {
      Refused.unless(!inputEnded && !cancelled, 400, "", "The context has been closed.");
      text.append(Json.text(request, "transcript"));
      timestamps |= request.path("add_timestamps").asBoolean();
      inputEnded = !request.path("continue").asBoolean();
      if (inputEnded) {
        Refused.unless(
            text.codePoints().anyMatch(Character::isLetterOrDigit),
            400,
            "",
            "The transcript is empty or only punctuation.");
        generate(
            connection, text.toString(), request.at("/output_format/sample_rate").asInt(), this);
      }
    }

    private ObjectNode reply(String type, int status, boolean done) {
      return Json.object()
          .put("type", type)
          .put("context_id", id)
          .put("status_code", status)
          .put("done", done);
    }

    @Override
    public void chunk(String base64, List<String> words, int fromMillis, int toMillis) {
      connection.send(reply("chunk", 206, false).put("data", base64).put("step_time", 1.5));
      ObjectNode reply = reply("timestamps", 206, false);
      ObjectNode times = reply.putObject("word_timestamps");
      ArrayNode names = times.putArray("words");
      ArrayNode starts = times.putArray("start");
      ArrayNode ends = times.putArray("end");
      for (int i = fromMillis / WORD_MILLIS;
          i < Math.min(words.size(), toMillis / WORD_MILLIS);
          i++) {
        names.add(words.get(i));
        starts.add(i * WORD_MILLIS / 1000.0);
        ends.add((i + 1) * WORD_MILLIS / 1000.0);
      }
      if (timestamps && !names.isEmpty()) {
        connection.send(reply);
      }
    }

    @Override
    public void done() {
      connection.send(reply("done", 200, true));
    }

    @Override
    public void error(int status) {
      refuse(new Refused(status, status == 429 ? "concurrency_limited" : "", "Try again later."));
    }

    void refuse(Refused refused) {
      ObjectNode error = reply("error", refused.status, true);
      error.setAll(refusalBody(refused));
      connection.send(error);
    }

    @Override
    public boolean isCancelled() {
      return cancelled;
    }
  }
}
