package dev.antiphon.providers.elevenlabs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.session.Failure.Kind;
import dev.antiphon.providers.internal.session.SynthesisSession.AudioOut;
import dev.antiphon.providers.internal.streaming.ContextProtocol;
import dev.antiphon.providers.internal.streaming.SocketEndpoint;
import dev.antiphon.providers.internal.streaming.VoiceOptions;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The messages of ElevenLabs' `multi-stream-input`.
record ElevenLabsProtocol(SocketEndpoint endpoint, VoiceOptions options)
    implements ContextProtocol {
  private static final Pattern VOICE_IDS = Pattern.compile("[A-Za-z0-9]{20}");

  /// Nearly every error comes with status 1008, so its code or its words decide. The first wins.
  private static final List<Map.Entry<Pattern, Kind>> KINDS =
      List.of(
          meaning("quota|credits|payment", Kind.QUOTA),
          meaning("api.key|authenticat|unauthorized", Kind.UNAUTHORIZED),
          meaning("concurren|rate.limit|max_active|simultaneous contexts", Kind.RATE_LIMITED),
          meaning("input_timeout|new text input", Kind.UNREACHABLE),
          meaning("busy|internal|unavailable", Kind.UNAVAILABLE),
          meaning("permission|access.denied|unusual.activity", Kind.FORBIDDEN),
          meaning("not.exist|not.found", Kind.NOT_FOUND));

  private static Map.Entry<Pattern, Kind> meaning(String words, Kind kind) {
    return Map.entry(Pattern.compile(words), kind);
  }

  @Override
  public URI uri() {
    var query =
        new ArrayList<>(
            List.of(
                Map.entry("model_id", endpoint.model()),
                Map.entry("output_format", "pcm_" + options.sampleRate()),
                Map.entry("auto_mode", "true"),
                Map.entry("sync_alignment", "true"),
                Map.entry("inactivity_timeout", "180")));
    if (!options.language().isEmpty()) {
      query.add(Map.entry("language_code", options.language()));
    }
    String voice = SocketEndpoint.encode(options.voice(VOICE_IDS));
    return endpoint.uri("/v1/text-to-speech/" + voice + "/multi-stream-input", query);
  }

  @Override
  public Map<String, String> headers() {
    return Map.of("xi-api-key", endpoint.apiKey());
  }

  /// A sixth closes the socket, and the keep-alive may count as one.
  @Override
  public int maxContexts() {
    return 4;
  }

  /// Closing the context at once lets the flush finish, and brings `isFinal` straight after it.
  @Override
  public List<String> request(String context, String sentence) {
    ObjectNode opening = in(context).put("text", " ");
    if (options.speed() != 1) {
      opening.putObject("voice_settings").put("speed", Math.clamp(options.speed(), 0.7, 1.2));
    }
    return List.of(
        opening.toString(),
        in(context).put("text", sentence.strip() + " ").put("flush", true).toString(),
        in(context).put("close_context", true).toString());
  }

  private static ObjectNode in(String context) {
    return Json.object().put("context_id", context);
  }

  /// Closing is the only cancel, and the request has done that.
  @Override
  public @Nullable String cancel(String context) {
    return null;
  }

  @Override
  public String keepAlive() {
    return "{\"text\":\"\"}";
  }

  @Override
  public String farewell() {
    return "{\"close_socket\":true}";
  }

  @Override
  public String contextOf(JsonNode message) {
    return Json.text(message, message.hasNonNull("contextId") ? "contextId" : "context_id");
  }

  @Override
  public String audioOf(JsonNode message) {
    return Json.text(message, "audio");
  }

  @Override
  public boolean isLast(JsonNode message) {
    return message.path("isFinal").asBoolean() || message.path("is_final").asBoolean();
  }

  @Override
  public WordReader wordsTo(AudioOut out) {
    var words = new AlignedWords(out);
    return (message, audioMillis) -> {
      // The first has the text as it was sent, and the second as it is pronounced.
      String field = message.hasNonNull("alignment") ? "alignment" : "normalizedAlignment";
      words.add(message.path(field), audioMillis);
      if (isLast(message)) {
        words.endWord();
      }
    };
  }

  @Override
  public boolean isError(JsonNode message) {
    return message.hasNonNull("error");
  }

  @Override
  public Report report(JsonNode error) {
    JsonNode detail = error.path("detail"); // Where a refused upgrade has it.
    String code = detail.isObject() ? Json.text(detail, "status") : Json.text(error, "error");
    String text = Json.text(detail.isObject() ? detail : error, "message");
    Kind kind = kindOf(code);
    kind = kind == null ? kindOf(text) : kind;
    boolean refusal = kind == null && error.path("code").asInt() == 1008;
    return new Report(code, text, refusal ? Kind.BAD_REQUEST : kind);
  }

  @Override
  public @Nullable Kind kindOfClose(String reason) {
    return kindOf(reason);
  }

  private static @Nullable Kind kindOf(String words) {
    String lower = words.toLowerCase(Locale.ROOT);
    return KINDS.stream()
        .filter(meaning -> meaning.getKey().matcher(lower).find())
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(null);
  }
}
