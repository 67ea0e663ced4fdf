package dev.antiphon.internal.transport;

import java.util.Map;

/// An endpoint's no: the HTTP answer that the client gets instead of an upgrade.
public final class Refusal extends Exception {
  public static final String UNAUTHORIZED = "unauthorized";

  /// A client secret or a device has all the calls that it may.
  public static final String CLIENT_FULL = "client_full";

  private final int status;
  private final String jsonBody;
  private final Map<String, String> headers;
  private final String reason;

  public Refusal(int status, String jsonBody, Map<String, String> headers) {
    this(status, jsonBody, headers, "");
  }

  private Refusal(int status, String jsonBody, Map<String, String> headers, String reason) {
    super("Refused with status " + status, null, false, false);
    this.status = status;
    this.jsonBody = jsonBody;
    this.headers = Map.copyOf(headers);
    this.reason = reason;
  }

  /// The same, with the label to count it under, where its status does not tell.
  public Refusal because(String label) {
    return new Refusal(status, jsonBody, headers, label);
  }

  /// What [#because] gave, or empty.
  public String reason() {
    return reason;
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
