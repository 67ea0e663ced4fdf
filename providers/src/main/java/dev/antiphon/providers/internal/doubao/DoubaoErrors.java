package dev.antiphon.providers.internal.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.http.ErrorText;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.http.WebSocketLink;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.net.http.WebSocketHandshakeException;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Makes the exceptions of one request or connection, with its trace id and without its key. Any
/// thread may use it.
public final class DoubaoErrors {
  /// Dialogue and Duplex put the specific code in the text of a general one.
  private static final Pattern NESTED_CODE = Pattern.compile("codes=(\\d{8})");

  private final DoubaoAccount account;
  private final Service service;
  private volatile String traceId;

  public DoubaoErrors(DoubaoAccount account, Service service, String ownId) {
    this.account = account;
    this.service = service;
    this.traceId = ownId;
  }

  /// Replaces the trace id, as when the vendor's log id becomes known. An empty one does not.
  public void logId(String logId) {
    if (!logId.isEmpty()) {
      traceId = quote(logId);
    }
  }

  /// The service's own report, in any of its JSON shapes or as plain text.
  ///
  /// @param code what the carrier gave, or empty; a code in the report outranks it
  public DoubaoException reported(String code, String report) {
    JsonNode json = Json.parse(report);
    JsonNode error =
        json.path("header").isObject()
            ? json.path("header")
            : json.path("error").isObject() ? json.path("error") : json;
    String text = error.path("error").asText("");
    text = text.isEmpty() ? error.path("message").asText("") : text;
    text = quote(text.isEmpty() ? report : text);
    Matcher nested = NESTED_CODE.matcher(text);
    String given =
        nested.find()
            ? nested.group(1)
            : error.path("code").asText(error.path("status_code").asText(""));
    String best = given.matches("\\d{8}") ? given : code;
    Kind kind = ErrorKinds.of(text, best);
    String what = "failed" + (best.isEmpty() ? "" : " with " + best) + meaning(kind);
    return exception(what + (text.isEmpty() ? "" : ": " + text), kind, best);
  }

  /// The log withholds the service's own text, and these codes mean nothing without it.
  private static String meaning(Kind kind) {
    return switch (kind) {
      case SPEAKER -> ", refusing the speaker";
      case MODEL -> ", refusing the model";
      case RESOURCE -> ", refusing the resource id";
      default -> "";
    };
  }

  /// A failure that we found ourselves.
  ///
  /// @param what completes "Doubao ASR …", and holds none of the server's text
  public DoubaoException of(Kind kind, String what) {
    return exception(what, kind, "");
  }

  /// Why a connection could not be made, or ended.
  public DoubaoException transport(Throwable cause) {
    return switch (cause) {
      case WebSocketHandshakeException refusal -> refused(refusal.getResponse());
      case WebSocketLink.ClosedByPeer close -> closed(close);
      case TimeoutException e when e.getMessage() != null ->
          of(Kind.TIMEOUT, "stopped reading: " + e.getMessage());
      case TimeoutException _, HttpTimeoutException _ ->
          of(Kind.TIMEOUT, "did not answer within " + account.timeout().toMillis() + " ms");
      case ProtocolException e ->
          of(Kind.PROTOCOL, "broke the protocol: " + quote(String.valueOf(e.getMessage())));
      case ConnectException e ->
          of(
              Kind.CONNECTION,
              "cannot be reached at " + account.base() + ": " + ErrorText.whyUnreachable(e));
      default -> of(Kind.CONNECTION, "lost its connection: " + quote(cause.toString()));
    };
  }

  private DoubaoException refused(HttpResponse<?> response) {
    logId(response.headers().firstValue("X-Tt-Logid").orElse(""));
    Object body = response.body();
    return reported(
        "http_" + response.statusCode(),
        body instanceof byte[] bytes ? new String(bytes, UTF_8) : Objects.toString(body, ""));
  }

  private DoubaoException closed(WebSocketLink.ClosedByPeer close) {
    String reason = quote(close.reason);
    return of(
        ErrorKinds.ofText(reason).orElse(Kind.CONNECTION),
        "closed the connection early, with status "
            + close.status
            + (reason.isEmpty() ? "" : ": " + reason));
  }

  private DoubaoException exception(String what, Kind kind, String code) {
    String trace = traceId;
    return new DoubaoException(
        "Doubao " + service.title + " " + what + " (trace id " + trace + ")",
        kind,
        code.isEmpty() ? kind.name().toLowerCase(Locale.ROOT) : code,
        trace);
  }

  /// A server's text, on one short line and without the key.
  private String quote(String text) {
    return ErrorText.quote(text, account.secret());
  }
}
