package dev.antiphon.providers.deepgram;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.session.AudioSource;
import dev.antiphon.providers.internal.session.Failure.Kind;
import dev.antiphon.providers.internal.streaming.SocketEndpoint;
import dev.antiphon.providers.internal.streaming.SocketProtocol;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The address, controls and errors of Deepgram's `/v1/listen`.
///
/// @param language empty for the model's own, which is English
record DeepgramProtocol(SocketEndpoint endpoint, String language, List<String> keyTerms)
    implements SocketProtocol {
  static final String FINALIZE = "{\"type\":\"Finalize\"}";
  static final String KEEP_ALIVE = "{\"type\":\"KeepAlive\"}";

  /// The pause that makes text final. It is only a hint to the turn manager; the vendor's default
  /// of 10 ms would give one between words.
  private static final String ENDPOINTING_MILLIS = "300";

  @Override
  public URI uri() {
    var query =
        new ArrayList<>(
            List.of(
                Map.entry("model", endpoint.model()),
                Map.entry("encoding", "linear16"),
                Map.entry("sample_rate", String.valueOf(AudioSource.FORMAT.rate())),
                Map.entry("channels", "1"),
                Map.entry("interim_results", "true"),
                Map.entry("punctuate", "true"),
                Map.entry("endpointing", ENDPOINTING_MILLIS)));
    if (!language.isEmpty()) {
      query.add(Map.entry("language", language));
    }
    keyTerms.forEach(term -> query.add(Map.entry("keyterm", term)));
    return endpoint.uri("/v1/listen", query);
  }

  @Override
  public Map<String, String> headers() {
    return Map.of("Authorization", "Token " + endpoint.apiKey());
  }

  @Override
  public String farewell() {
    return "{\"type\":\"CloseStream\"}";
  }

  @Override
  public boolean isError(JsonNode message) {
    return Json.text(message, "type").equals("Error");
  }

  @Override
  public Report report(JsonNode error) {
    if (!isError(error)) {
      return new Report(Json.text(error, "err_code"), Json.text(error, "err_msg"), null);
    }
    String variant = Json.text(error, "variant");
    Kind kind = variant.equals("SchemaError") ? Kind.BAD_REQUEST : null;
    return new Report(variant, Json.text(error, "description"), kind);
  }

  @Override
  public @Nullable Kind kindOfClose(String reason) {
    return reason.contains("NET-0001") ? Kind.UNREACHABLE : null; // It was idle.
  }
}
