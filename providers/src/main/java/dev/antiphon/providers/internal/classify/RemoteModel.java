package dev.antiphon.providers.internal.classify;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.openai.Quirks;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.nio.channels.UnresolvedAddressException;
import java.util.regex.Pattern;

/// A model that answers turn questions: where it is, how it is asked, and how its failures are
/// worded. Immutable. An empty key sends none.
public final class RemoteModel {
  private static final int MAX_QUOTE_CHARS = 200;
  private static final Pattern BLANKS = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Z}]+");

  final Protocol protocol;
  final URI uri;
  final String key;
  final String name;
  final Quirks quirks = new Quirks();
  private final String provider;

  /// Without the query, which may hold a secret.
  private final String base;

  private RemoteModel(String provider, Protocol protocol, URI baseUrl, String key, String name) {
    this.provider = provider;
    this.protocol = protocol;
    this.key = key;
    this.name = name;
    String path = baseUrl.getRawPath().replaceAll("/+$", "");
    this.base = baseUrl.getScheme() + "://" + baseUrl.getRawAuthority() + path;
    String query = baseUrl.getRawQuery() == null ? "" : "?" + baseUrl.getRawQuery();
    this.uri = URI.create(base + protocol.path() + query);
  }

  public static RemoteModel qwenTurbo(URI baseUrl, String key, String model) {
    return new RemoteModel("qwen-turbo", new JsonModeChat(), baseUrl, key, model);
  }

  public static RemoteModel bailian(URI baseUrl, String key, String model) {
    return new RemoteModel("bailian", new SystemOne(), baseUrl, key, model);
  }

  public static RemoteModel jev(URI baseUrl, String key, String model) {
    return new RemoteModel("jev", new SystemOne(), baseUrl, key, model);
  }

  /// Any Chat Completions service.
  ///
  /// @param extraBody a JSON object of fields to set in each request; a null removes its field
  public static RemoteModel llm(
      URI baseUrl, String key, String model, boolean disableThinking, String extraBody) {
    JsonNode extra = Json.parse(extraBody);
    return new RemoteModel("llm", new StreamedChat(disableThinking, extra), baseUrl, key, model);
  }

  @Override
  public String toString() {
    return provider + ":" + name + " at " + base;
  }

  /// What a result names as its source.
  String source(String answeringModel) {
    return provider + ":" + quote(answeringModel);
  }

  StreamException failure(String what, String code) {
    return new StreamException(this + " " + what, code, false, null);
  }

  StreamException unexpected(String what, Object sent) {
    return failure("sent " + what + ": " + quote(sent.toString()), "bad_response");
  }

  /// The service's own account of a failure, in any of the shapes that these services use.
  StreamException refusal(int status, String body) {
    JsonNode json = Json.parse(body);
    JsonNode error = json.hasNonNull("error") ? json.path("error") : json;
    error = json.hasNonNull("detail") ? json.path("detail") : error;
    JsonNode message = error.has("message") ? error.path("message") : error;
    String code = error.path(error.has("error_type") ? "error_type" : "code").asText("");
    String text = message.isTextual() ? message.textValue() : body;
    return failure(
        "answered HTTP %d%s: %s"
            .formatted(status, code.isEmpty() ? "" : " (" + quote(code) + ")", quote(text)),
        "http_" + status);
  }

  StreamException disconnected(IOException e) {
    Throwable root = e;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    if (root instanceof UnresolvedAddressException) {
      return failure("cannot be reached: its host name is unknown", "connection");
    }
    return e instanceof ConnectException
        ? failure("cannot be reached: no connection was accepted", "connection")
        : failure("lost its connection: " + quote(e.toString()), "connection");
  }

  /// A service's text, made fit for one line of a log.
  private String quote(String text) {
    String line =
        BLANKS.matcher(key.isEmpty() ? text : text.replace(key, "[key]")).replaceAll(" ").strip();
    return line.codePointCount(0, line.length()) <= MAX_QUOTE_CHARS
        ? line
        : line.substring(0, line.offsetByCodePoints(0, MAX_QUOTE_CHARS)) + "…";
  }
}
