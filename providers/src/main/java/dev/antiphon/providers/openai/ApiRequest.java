package dev.antiphon.providers.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.http.Exchange;
import dev.antiphon.providers.internal.http.Proxies;
import dev.antiphon.providers.internal.http.SharedClient;
import dev.antiphon.providers.internal.openai.Quirks;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// One POST to an endpoint: its deadline, its size limit, and the wording of its failures.
///
/// **Threads.** One thread uses it; any thread may [#close] it.
final class ApiRequest implements AutoCloseable {
  static final String TIMEOUT = "timeout";

  private static final int MAX_ERROR_BYTES = 16 << 10;
  private static final int MAX_QUOTE_CHARS = 300;
  private static final Pattern BLANKS = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Z}]+");

  private final OpenAiEndpoint endpoint;
  private final String path;
  private final int maxBytes;
  private final Exchange exchange = new Exchange();
  private long deadline;
  private long received;
  private boolean hadContent;
  private int status;
  private String contentType = "";
  private volatile boolean released;

  /// The request's changes, until usable content shows that all calls should have them.
  private Quirks.@Nullable Attempts unproven;

  ApiRequest(OpenAiEndpoint endpoint, String path, int maxBytes) {
    this.endpoint = endpoint;
    this.path = path;
    this.maxBytes = maxBytes;
  }

  /// The server's answer that it will not do what was asked.
  static final class Refusal extends StreamException {
    final int status;

    /// May hold the key or the caller's words, so it is only for matching.
    final String body;

    private Refusal(String message, String code, boolean retryable, int status, String body) {
      super(message, code, retryable, null);
      this.status = status;
      this.body = body;
    }
  }

  /// Sends the request, and returns once a successful answer has begun. The body is changed to suit
  /// the server.
  void post(ObjectNode body, Map<String, String> headers) throws InterruptedException {
    post("application/json", () -> BodyPublishers.ofByteArray(Json.bytes(body)), body, headers);
  }

  /// The same, for a body that is not JSON.
  void post(String type, BodyPublisher body) throws InterruptedException {
    post(type, () -> body, Json.object(), Map.of());
  }

  private void post(
      String type, Supplier<BodyPublisher> body, ObjectNode json, Map<String, String> headers)
      throws InterruptedException {
    Quirks.Attempts attempts = endpoint.state.quirks.attempts(endpoint.apiKey, json);
    while (true) {
      HttpRequest.Builder request = SharedClient.request(endpoint.resolve(path)).POST(body.get());
      headers.forEach(request::setHeader);
      send(attempts.authorize(request).setHeader("Content-Type", type).build());
      if (status / 100 == 2) {
        unproven = attempts;
        return;
      }
      String explanation = readError();
      if (!attempts.adaptTo(status, explanation) || !exchange.reset()) {
        throw refusal(explanation);
      }
    }
  }

  private void send(HttpRequest request) throws InterruptedException {
    waitAtMost(endpoint.timeout);
    try {
      HttpResponse.ResponseInfo head = exchange.send(request, deadline);
      status = head.statusCode();
      contentType = head.headers().firstValue("Content-Type").orElse("").toLowerCase(Locale.ROOT);
    } catch (IOException e) {
      throw disconnected(e);
    } catch (TimeoutException e) {
      throw timedOut();
    }
  }

  /// The answer's type in lower case, with its parameters; or empty.
  String contentType() {
    return contentType;
  }

  /// The next bytes, or null at the end. Bytes alone do not move the deadline.
  byte @Nullable [] read() throws InterruptedException {
    return read(1);
  }

  /// The same, in whole units of so many bytes.
  byte @Nullable [] read(int unit) throws InterruptedException {
    byte[] bytes;
    try {
      bytes = exchange.read(deadline, unit);
    } catch (IOException e) {
      throw disconnected(e);
    } catch (TimeoutException e) {
      throw timedOut();
    }
    received += bytes == null ? 0 : bytes.length;
    if (received > maxBytes) {
      throw failure("sent more than " + (maxBytes >> 20) + " MiB", "too_large", false);
    }
    return bytes;
  }

  /// The whole answer, which must be a JSON object that is not an error.
  JsonNode readJson() throws InterruptedException {
    var body = new ByteArrayOutputStream();
    for (byte[] bytes = read(); bytes != null; bytes = read()) {
      body.writeBytes(bytes);
    }
    JsonNode json = checked(body.toString(UTF_8));
    keepChanges();
    return json;
  }

  /// The text as a JSON object. Servers report errors in one even under status 200.
  JsonNode checked(String text) {
    JsonNode json = Json.parse(text);
    if (!json.isObject()) {
      throw unexpected("something other than a JSON object", text);
    }
    if (json.hasNonNull("error") || Json.text(json, "object").equals("error")) {
      throw refusal(text);
    }
    if (json.path("x_groq").hasNonNull("error")) {
      throw refusal(json.path("x_groq").toString());
    }
    return json;
  }

  /// The start of a body that explains a failure, as far as it can be had.
  String readError() throws InterruptedException {
    var body = new ByteArrayOutputStream();
    try {
      for (byte[] bytes; body.size() < MAX_ERROR_BYTES && (bytes = read()) != null; ) {
        body.writeBytes(bytes);
      }
    } catch (StreamException e) {
      return ""; // The status says more than this failure would, and a fragment may be half a key.
    }
    return body.toString(UTF_8);
  }

  /// Content has come, so the wait starts again.
  void progress() {
    hadContent = true;
    keepChanges();
    waitAtMost(endpoint.timeout);
  }

  private void keepChanges() {
    if (unproven != null) {
      unproven.accepted();
      unproven = null;
    }
  }

  void waitAtMost(Duration wait) {
    deadline = System.nanoTime() + wait.toNanos();
  }

  /// Everything wanted has been read, so the connection may go back to the pool.
  void release() {
    released = true;
    exchange.closeSoon();
  }

  @Override
  public void close() {
    if (!released) {
      exchange.close();
    }
  }

  /// The server's own account of a failure, in any of the shapes that servers use.
  StreamException refusal(String body) {
    JsonNode parsed = Json.parse(body);
    JsonNode json = parsed.isArray() ? parsed.path(0) : parsed; // Gemini's is in a list.
    JsonNode error = json.hasNonNull("error") ? json.path("error") : json;
    String message = error.isTextual() ? error.textValue() : Json.text(error, "message");
    if (message.isEmpty()) {
      message = json.isMissingNode() ? body : json.toString();
    }
    JsonNode given = error.path("code");
    String code = quote(given.isNumber() ? given.asText() : Json.text(error, "code"));
    int kind = status / 100 == 2 ? given.asInt(500) : status;
    return new Refusal(
        endpoint
            + path
            + " answered HTTP "
            + status
            + (code.isEmpty() ? "" : " (" + code + ")")
            + ": "
            + quote(message),
        code.isEmpty() ? "http_" + status : code,
        kind == 408 || kind == 429 || kind / 100 == 5,
        status,
        body);
  }

  /// A reply that ended for this `finish_reason`, whose first word is the code.
  StreamException stopped(String reason) {
    String line = quote(reason);
    return failure("stopped the reply: " + line, line.split("[: ]", -1)[0], false);
  }

  StreamException unexpected(String what, String detail) {
    return failure("sent " + what + ": " + quote(detail), "bad_response", false);
  }

  StreamException failure(String what, String code, boolean retryable) {
    return new StreamException(endpoint + path + " " + what, code, retryable, null);
  }

  private StreamException timedOut() {
    String what = hadContent ? "stalled for " : "sent no content within ";
    return failure(what + endpoint.timeout.toMillis() + " ms", TIMEOUT, true);
  }

  private StreamException disconnected(IOException e) {
    Throwable root = e;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String route = Proxies.ofProcess().describeRoute(endpoint.resolve(path));
    String what;
    if (root instanceof UnresolvedAddressException) {
      what = "cannot be reached" + route + ": its host name is unknown";
    } else if (e instanceof ConnectException) {
      what = "cannot be reached" + route + ": no connection was accepted";
    } else {
      what = "lost its connection" + route + ": " + quote(e.toString());
    }
    return failure(what, "connection", true);
  }

  /// A server's text, made fit for one line of a log.
  private String quote(String text) {
    String safe = endpoint.apiKey.isEmpty() ? text : text.replace(endpoint.apiKey, "[key]");
    String line = BLANKS.matcher(safe).replaceAll(" ").strip();
    return line.codePointCount(0, line.length()) <= MAX_QUOTE_CHARS
        ? line
        : line.substring(0, line.offsetByCodePoints(0, MAX_QUOTE_CHARS)) + "…";
  }
}
