package dev.antiphon.providers.testing.streaming;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.http.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/// A strict stand-in for ElevenLabs' `multi-stream-input`. A context counts against the limit of
/// five until its `isFinal`, which follows its audio only if it has been closed. A wrong key, voice
/// or model is refused after the upgrade, at the first message.
public final class ElevenLabsSimulator extends SynthesisSimulator {
  private static final int MAX_CONTEXTS = 5;
  private static final Set<String> FIELDS =
      Set.of("text", "context_id", "flush", "voice_settings", "close_context", "close_socket");
  private static final Set<String> QUERY =
      Set.of(
          ("model_id output_format auto_mode sync_alignment inactivity_timeout language_code"
                  + " enable_logging apply_text_normalization")
              .split(" ", -1));

  @Override
  Handler admit(Connection connection) {
    Refused.unless(
        connection.path().matches("/v1/text-to-speech/[^/]+/multi-stream-input"),
        404,
        "",
        "Unknown path");
    Refused.unless(QUERY.containsAll(connection.queryNames()), 403, "", "Unknown parameter");
    String format = connection.query("output_format", "mp3");
    Refused.unless(
        RATES.stream().anyMatch(rate -> format.equals("pcm_" + rate)),
        403,
        "",
        "Invalid output_format");
    Refused.unless(idleLimit(connection).toSeconds() <= 180, 403, "", "Invalid inactivity_timeout");
    return new Contexts(connection, Integer.parseInt(format.substring("pcm_".length())));
  }

  @Override
  JsonNode refusalBody(Refused refused) {
    ObjectNode body = Json.object();
    body.putObject("detail").put("status", refused.code).put("message", refused.getMessage());
    return body;
  }

  @Override
  Duration idleLimit(Connection connection) {
    return Duration.ofSeconds(Long.parseLong(connection.query("inactivity_timeout", "20")));
  }

  private static void require(boolean acceptable, String code, String message) {
    Refused.unless(acceptable, 1008, code, message);
  }

  private final class Contexts implements Handler {
    private final Connection connection;
    private final int rate;
    private final Map<String, Context> open = new ConcurrentHashMap<>();

    Contexts(Connection connection, int rate) {
      this.connection = connection;
      this.rate = rate;
    }

    @Override
    public void text(JsonNode message) {
      if (message.path("close_socket").asBoolean()) {
        connection.close(1000, "");
        return;
      }
      checkAccount();
      requireKnownFields(message, FIELDS, 1008);
      String id = Json.text(message, "context_id"); // Without one it is the default context.
      boolean first = !open.containsKey(id);
      require(
          !first || open.size() < MAX_CONTEXTS,
          "max_active_conversations",
          "Maximum simultaneous contexts per WebSocket connection exceeded (5).");
      require(
          first || !message.has("voice_settings"),
          "invalid_message",
          "voice_settings must be in the first message of a context.");
      double speed = message.at("/voice_settings/speed").asDouble(1);
      require(speed >= 0.7 && speed <= 1.2, "invalid_voice_settings", "The speed is out of range.");
      open.computeIfAbsent(id, Context::new).add(message);
    }

    private void checkAccount() {
      require(
          connection.header("xi-api-key").equals(API_KEY), "invalid_api_key", "Invalid API key");
      require(
          connection.path().split("/", -1)[3].matches("[A-Za-z0-9]{20}"),
          "voice_id_does_not_exist",
          "A voice with that voice_id does not exist.");
      require(
          connection
              .query("model_id", "")
              .matches("eleven_((flash|turbo)_v2(_5)?|multilingual_v2)"),
          "model_not_found",
          "A model with that model_id does not exist.");
      require(
          connection.query("language_code", "en").matches("en|de|es|fr|ja|pt|zh"),
          "unsupported_language",
          "That language_code is not supported.");
    }

    @Override
    public void refuse(Refused refusal) {
      String text = String.valueOf(refusal.getMessage());
      connection.send(
          Json.object()
              .put("message", text)
              .put("error", refusal.code)
              .put("code", refusal.status));
      connection.close(refusal.status, text);
    }

    @Override
    public void idle() {
      refuse(new Refused(1008, "input_timeout_exceeded", "Have not received a new text input."));
    }

    private final class Context implements Replies {
      private final String id;
      private final StringBuilder text = new StringBuilder();
      private int generating;
      private boolean closed;

      Context(String id) {
        this.id = id;
      }

      synchronized void add(JsonNode message) {
        require(!closed, "invalid_message", "The context has been closed.");
        String more = Json.text(message, "text");
        require(
            more.isEmpty() || more.endsWith(" "), "invalid_message", "Text must end in a space.");
        text.append(more);
        if (message.path("flush").asBoolean() && !text.toString().isBlank()) {
          generating++;
          generate(connection, text.toString(), rate, this);
          text.setLength(0);
        }
        closed = message.path("close_context").asBoolean();
        endIfSpoken();
      }

      private void endIfSpoken() {
        if (closed && generating == 0) {
          open.remove(id);
          connection.send(Json.object().put("isFinal", true).put("contextId", id).putNull("audio"));
        }
      }

      /// A character is in the chunk where it starts, and is timed from the start of that chunk.
      @Override
      public void chunk(String base64, List<String> words, int fromMillis, int toMillis) {
        ObjectNode reply = Json.object().put("audio", base64).put("contextId", id);
        ObjectNode alignment = reply.putNull("isFinal").putObject("alignment");
        ArrayNode chars = alignment.putArray("chars");
        ArrayNode starts = alignment.putArray("charStartTimesMs");
        ArrayNode durations = alignment.putArray("charDurationsMs");
        for (int w = 0; w < words.size(); w++) {
          int[] letters = (" " + words.get(w)).codePoints().toArray();
          for (int i = 0; i < letters.length; i++) {
            int start = w * WORD_MILLIS + i * WORD_MILLIS / letters.length;
            int end = w * WORD_MILLIS + (i + 1) * WORD_MILLIS / letters.length;
            if (start >= fromMillis && start < toMillis) {
              chars.add(Character.toString(letters[i]));
              starts.add(start - fromMillis);
              durations.add(end - start);
            }
          }
        }
        reply.set("normalizedAlignment", alignment);
        connection.send(reply);
      }

      @Override
      public synchronized void done() {
        generating--;
        endIfSpoken();
      }

      @Override
      public void error(int status) {
        refuse(
            status == 429
                ? new Refused(1008, "too_many_concurrent_requests", "Too many requests at once.")
                : new Refused(1011, "internal_server_error", "Something went wrong."));
      }

      /// Closing a context does not stop a flush.
      @Override
      public boolean isCancelled() {
        return false;
      }
    }
  }
}
