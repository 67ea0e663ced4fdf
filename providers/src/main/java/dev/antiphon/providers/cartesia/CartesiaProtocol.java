package dev.antiphon.providers.cartesia;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.session.Failure.Kind;
import dev.antiphon.providers.internal.session.SynthesisSession.AudioOut;
import dev.antiphon.providers.internal.streaming.ContextProtocol;
import dev.antiphon.providers.internal.streaming.SocketEndpoint;
import dev.antiphon.providers.internal.streaming.VoiceOptions;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The messages of Cartesia's `/tts/websocket`.
record CartesiaProtocol(SocketEndpoint endpoint, VoiceOptions options) implements ContextProtocol {
  private static final String VERSION = "2026-08-14";
  private static final Pattern VOICE_IDS =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  @Override
  public URI uri() {
    return endpoint.uri("/tts/websocket", List.of());
  }

  @Override
  public Map<String, String> headers() {
    return Map.of("Authorization", "Bearer " + endpoint.apiKey(), "Cartesia-Version", VERSION);
  }

  /// The vendor's limit is on the account, so this one only bounds our table.
  @Override
  public int maxContexts() {
    return 64;
  }

  @Override
  public List<String> request(String context, String sentence) {
    ObjectNode request =
        Json.object()
            .put("context_id", context)
            .put("model_id", endpoint.model())
            .put("transcript", sentence)
            .put("continue", false)
            .put("max_buffer_delay_ms", 0)
            .put("add_timestamps", true);
    request.putObject("voice").put("mode", "id").put("id", options.voice(VOICE_IDS));
    request
        .putObject("output_format")
        .put("container", "raw")
        .put("encoding", "pcm_s16le")
        .put("sample_rate", options.sampleRate());
    if (!options.language().isEmpty()) {
      request.put("language", options.language());
    }
    if (options.speed() != 1) {
      request.putObject("generation_config").put("speed", Math.clamp(options.speed(), 0.6, 1.5));
    }
    return List.of(request.toString());
  }

  @Override
  public String cancel(String context) {
    return Json.object().put("context_id", context).put("cancel", true).toString();
  }

  @Override
  public @Nullable String keepAlive() {
    return null;
  }

  @Override
  public @Nullable String farewell() {
    return null;
  }

  @Override
  public String contextOf(JsonNode message) {
    return Json.text(message, "context_id");
  }

  @Override
  public String audioOf(JsonNode message) {
    return Json.text(message, "type").equals("chunk") ? Json.text(message, "data") : "";
  }

  @Override
  public boolean isLast(JsonNode message) {
    return message.path("done").asBoolean() || Json.text(message, "type").equals("done");
  }

  @Override
  public WordReader wordsTo(AudioOut out) {
    return (message, _) -> {
      JsonNode words = message.path("word_timestamps").path("words");
      JsonNode ends = message.path("word_timestamps").path("end");
      for (int i = 0; i < Math.min(words.size(), ends.size()); i++) {
        out.word(words.path(i).asText(), Math.round(1000 * ends.path(i).asDouble()));
      }
    };
  }

  @Override
  public boolean isError(JsonNode message) {
    return Json.text(message, "type").equals("error");
  }

  @Override
  public Report report(JsonNode error) {
    String code = Json.text(error, "error_code");
    String text = Json.text(error, "message");
    int status = error.path("status_code").asInt();
    Kind kind =
        switch (code) {
          case "quota_exceeded" -> Kind.QUOTA;
          case "concurrency_limited" -> Kind.RATE_LIMITED;
          default -> status >= 400 ? Kind.ofHttpStatus(status) : null;
        };
    return new Report(code, text.isEmpty() ? Json.text(error, "title") : text, kind);
  }

  @Override
  public @Nullable Kind kindOfClose(String reason) {
    return null;
  }
}
