package dev.antiphon.internal.socket;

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
}
