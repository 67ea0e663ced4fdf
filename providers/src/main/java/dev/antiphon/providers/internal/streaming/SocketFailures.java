package dev.antiphon.providers.internal.streaming;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.http.BaseUrls;
import dev.antiphon.providers.internal.http.ErrorText;
import dev.antiphon.providers.internal.http.HttpCall;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.http.WebSocketLink;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.Failure.Kind;
import dev.antiphon.providers.internal.session.Failure.Parameter;
import dev.antiphon.providers.internal.streaming.SocketProtocol.Report;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.net.http.WebSocketHandshakeException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;

/// Gives a kind to each way in which a vendor's socket fails. In a message, the vendor's own text
/// follows a colon, where the log can withhold it, and never holds the key.
public record SocketFailures(SocketProtocol protocol) {
  private static final Map<Parameter, String> MENTIONS =
      Map.of(
          Parameter.MODEL, "model",
          Parameter.VOICE, "voice",
          Parameter.LANGUAGE, "language",
          Parameter.FORMAT, "output.format|sample.rate");

  /// A failure that we found ourselves.
  ///
  /// @param what follows the vendor's name, and holds none of its text
  public Failure of(Kind kind, String code, String what) {
    return Failure.of(kind, code, protocol.endpoint().vendor() + " " + what);
  }

  /// Says what the vendor did not do, and adds the length of the time-out.
  public Failure timeout(String what) {
    long millis = protocol.endpoint().timeout().toMillis();
    return of(Kind.TIMEOUT, "timeout", what + " within " + millis + " ms");
  }

  public Failure unreadable(String what) {
    return of(Kind.BAD_RESPONSE, "bad_response", "sent " + what);
  }

  /// An error message on an open socket.
  Failure reported(JsonNode error) {
    Report report = protocol.report(error);
    String code = isName(report.code()) ? report.code() : "error";
    return quoting(report, Kind.UNAVAILABLE, code, "reported an error (" + code + ")");
  }

  /// Why a connection could not be made, or ended.
  Failure transport(Throwable cause) {
    return switch (cause) {
      case StreamException typed -> Failure.of(typed);
      case WebSocketHandshakeException refusal -> refused(refusal.getResponse());
      case WebSocketLink.ClosedByPeer close -> closed(close);
      case TimeoutException _, HttpTimeoutException _ -> timeout("did not answer");
      case ProtocolException e -> unreadable("a bad frame: " + quote(e.toString()));
      case ConnectException e ->
          of(
              Kind.UNREACHABLE,
              "connection",
              "cannot be reached at %s: %s"
                  .formatted(
                      BaseUrls.shown(protocol.endpoint().base()), ErrorText.whyUnreachable(e)));
      default ->
          of(Kind.UNREACHABLE, "connection", "lost its connection: " + quote(cause.toString()));
    };
  }

  private Failure refused(HttpResponse<?> response) {
    String body =
        response.body() instanceof byte[] bytes
            ? new String(bytes, UTF_8)
            : Objects.toString(response.body(), "");
    Report report = protocol.report(Json.parse(body));
    if (report.text().isBlank()) {
      report = new Report(report.code(), body, report.kind());
    }
    int status = response.statusCode();
    return quoting(report, Kind.ofHttpStatus(status), "http_" + status, "answered HTTP " + status)
        .withRetryAfter(HttpCall.retryAfter(response.headers()));
  }

  private Failure closed(WebSocketLink.ClosedByPeer close) {
    Kind byStatus =
        switch (close.status) {
          case 1003, 1007, 1008, 1009 -> Kind.BAD_REQUEST;
          case 1011, 1013, 1014 -> Kind.UNAVAILABLE;
          default -> Kind.UNREACHABLE;
        };
    var report = new Report("", close.reason, protocol.kindOfClose(close.reason));
    return quoting(
        report,
        byStatus,
        "close_" + close.status,
        "closed the connection with status " + close.status);
  }

  private Failure quoting(Report report, Kind byStatus, String code, String what) {
    String text = quote(report.text());
    String words = quote(report.code() + " " + text).toLowerCase(Locale.ROOT);
    Kind kind = requireNonNullElse(report.kind(), byStatus);
    Failure failure = of(kind, code, text.isEmpty() ? what : what + ": " + text);
    return failure.retryable()
        ? failure
        : failure.naming(
            MENTIONS.entrySet().stream()
                .filter(mention -> words.matches(".*(" + mention.getValue() + ").*"))
                .map(Map.Entry::getKey)
                .collect(Collectors.toUnmodifiableSet()));
  }

  private boolean isName(String code) {
    return code.matches("[\\w.-]{1,48}") && code.equals(quote(code));
  }

  private String quote(String text) {
    return ErrorText.quote(text, protocol.endpoint().apiKey());
  }
}
