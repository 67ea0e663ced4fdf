package dev.antiphon.internal.transport;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The HTTP error that answers an upgrade or a plain request. Its body is `{"error": {...}}`.
public final class Refusal extends Exception {
  public static final String UNAUTHORIZED = "unauthorized";

  /// A client secret or a device has all the calls that it may.
  public static final String CLIENT_FULL = "client_full";

  private final int status;
  private final ObjectNode body = JsonNodeFactory.instance.objectNode();
  private final ObjectNode error = body.putObject("error");
  private String reason = "";

  /// For a protocol that prescribes no form.
  public Refusal(int status, String message) {
    this(status, null, message);
  }

  /// With a `code`, it has the form that OpenAI's clients read.
  public Refusal(int status, @Nullable String code, String message) {
    super("Refused with status " + status, null, false, false);
    this.status = status;
    if (code != null) {
      error.put("type", status < 500 ? "invalid_request_error" : "server_error").put("code", code);
    }
    error.put("message", message);
  }

  /// Adds a field to the error.
  public Refusal with(String name, @Nullable String value) {
    error.put(name, value);
    return this;
  }

  /// Sets the label that metrics count it under, where its status does not tell.
  public Refusal because(String label) {
    reason = label;
    return this;
  }

  /// What [#because] set, or empty.
  public String reason() {
    return reason;
  }

  public int status() {
    return status;
  }

  public String code() {
    return error.path("code").asText();
  }

  public String jsonBody() {
    return body.toString();
  }

  public Map<String, String> headers() {
    return switch (status) {
      case 401 -> Map.of("WWW-Authenticate", "Bearer");
      case 426 -> Map.of("Sec-WebSocket-Version", "13");
      case 429, 503 -> Map.of("Retry-After", "1");
      default -> Map.of();
    };
  }
}
