package dev.antiphon.providers.internal.openai;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.http.ErrorText;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.http.Proxies;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.Failure.Kind;
import dev.antiphon.providers.internal.session.Failure.Parameter;
import dev.antiphon.providers.internal.session.FailureException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/// One URL of an API in OpenAI's style, and the wording of its failures. Any thread may use it.
///
/// @param label how its failures begin
/// @param key empty to send none
public record ApiEndpoint(String label, URI uri, String key, Quirks quirks) {
  /// Servers have no common codes for a refused parameter, but their text names it.
  private static final Map<String, Parameter> PARAMETER_WORDS =
      Map.of(
          "model", Parameter.MODEL,
          "voice", Parameter.VOICE,
          "format", Parameter.FORMAT,
          "language", Parameter.LANGUAGE,
          "tool", Parameter.TOOLS);

  /// The server's answer that it will not do what was asked.
  public static final class Refusal extends FailureException {
    public final int status;

    /// May hold the key or the caller's words, so it is only for matching.
    public final String body;

    private Refusal(Failure failure, int status, String body) {
      super(failure, null);
      this.status = status;
      this.body = body;
    }
  }

  /// A failure whose message is the label and then `what`.
  public StreamException failure(Kind kind, String code, String what) {
    return Failure.of(kind, code, label + " " + what).toException();
  }

  public StreamException unexpected(String what, Object sent) {
    return failure(
        Kind.BAD_RESPONSE, "bad_response", "sent " + what + ": " + quote(sent.toString()));
  }

  /// The server's own account of a failure, in any of the shapes that servers use.
  Refusal refusal(int status, Duration retryAfter, String body) {
    JsonNode parsed = Json.parse(body);
    JsonNode json = parsed.isArray() ? parsed.path(0) : parsed; // Gemini's is in a list.
    JsonNode error = json.hasNonNull("detail") && !json.has("message") ? json.path("detail") : json;
    error = json.hasNonNull("error") ? json.path("error") : error;
    String message = error.isTextual() ? error.textValue() : Json.text(error, "message");
    if (message.isEmpty()) {
      message = json.isMissingNode() ? body : json.toString();
    }
    JsonNode given = error.path(error.hasNonNull("code") ? "code" : "error_type");
    String code = quote(given.asText(""));
    String reason = (code.isEmpty() ? "" : " (" + code + ")") + ": " + quote(message);
    Failure failure =
        Failure.of(
            code.equals("content_filter")
                ? Kind.FILTERED
                : Kind.ofHttpStatus(status / 100 == 2 ? given.asInt(500) : status),
            code.isEmpty() ? "http_" + status : code,
            label + " answered HTTP " + status + reason);
    return new Refusal(failure.withRetryAfter(retryAfter).naming(namedIn(reason)), status, body);
  }

  private static Set<Parameter> namedIn(String reason) {
    return PARAMETER_WORDS.keySet().stream()
        .filter(reason.toLowerCase(Locale.ROOT)::contains)
        .map(PARAMETER_WORDS::get)
        .collect(Collectors.toUnmodifiableSet());
  }

  StreamException disconnected(IOException cause) {
    String route = Proxies.ofProcess().describeRoute(uri);
    String what =
        cause instanceof ConnectException refused
            ? "cannot be reached" + route + ": " + ErrorText.whyUnreachable(refused)
            : "lost its connection" + route + ": " + quote(cause.toString());
    return failure(Kind.UNREACHABLE, "connection", what);
  }

  public String quote(String text) {
    return ErrorText.quote(text, key);
  }

  /// Without the key.
  @Override
  public String toString() {
    return label;
  }
}
