package dev.antiphon.internal.socket;

import io.helidon.webserver.http.ServerResponse;
import java.util.Map;

/// An endpoint's no: the HTTP answer that the client gets instead of an upgrade.
public final class Refusal extends Exception {
  private final int status;
  private final String jsonBody;
  private final Map<String, String> headers;

  public Refusal(int status, String jsonBody, Map<String, String> headers) {
    super("Refused with status " + status, null, false, false);
    this.status = status;
    this.jsonBody = jsonBody;
    this.headers = Map.copyOf(headers);
  }

  public int status() {
    return status;
  }

  public String jsonBody() {
    return jsonBody;
  }

  public Map<String, String> headers() {
    return headers;
  }

  /// Answers a plain request with it.
  public void send(ServerResponse response) {
    headers.forEach(response::header);
    response.status(status).header("Content-Type", "application/json").send(jsonBody);
  }
}
