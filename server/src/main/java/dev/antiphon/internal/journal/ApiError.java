package dev.antiphon.internal.journal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.dialect.wire.WireJson;
import org.jspecify.annotations.Nullable;

/// A request that `/v1/calls` refuses, in OpenAI's form.
final class ApiError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;
  private final String code;
  private final @Nullable String param;

  ApiError(int status, String code, @Nullable String param, String message) {
    super(message, null, false, false);
    this.status = status;
    this.code = code;
    this.param = param;
  }

  static ApiError invalid(String param, String allowed) {
    return new ApiError(400, "invalid_value", param, "'" + param + "' must be " + allowed + ".");
  }

  static ApiError unavailable(String message) {
    return new ApiError(503, "journal_unavailable", null, message);
  }

  int status() {
    return status;
  }

  ObjectNode json() {
    ObjectNode body = WireJson.object();
    body.putObject("error")
        .put("type", status < 500 ? "invalid_request_error" : "server_error")
        .put("code", code)
        .put("message", getMessage())
        .put("param", param);
    return body;
  }
}
