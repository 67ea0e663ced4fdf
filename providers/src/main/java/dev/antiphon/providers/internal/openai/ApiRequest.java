package dev.antiphon.providers.internal.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.http.HttpCall;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.http.SharedClient;
import dev.antiphon.providers.internal.session.Failure.Kind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// One request to an [ApiEndpoint], with a deadline and a limit on the answer's size. It throws
/// typed failures.
///
/// **Threads.** One thread uses it; any thread may [#close] it.
public final class ApiRequest implements AutoCloseable {
  private final ApiEndpoint endpoint;
  private final int maxBytes;
  private final Duration timeout;
  private final HttpCall http = new HttpCall();
  private boolean fixedDeadline;
  private long deadline;
  private long received;
  private boolean hadContent;
  private int status;
  private Duration retryAfter = Duration.ZERO;
  private String contentType = "";
  private volatile boolean released;

  /// The quirks that this request found. Other requests get them once content shows that they work.
  private Quirks.@Nullable Attempts unproven;

  /// @param timeout the wait for the first content, and for each later piece
  public ApiRequest(ApiEndpoint endpoint, int maxBytes, Duration timeout) {
    this.endpoint = endpoint;
    this.maxBytes = maxBytes;
    this.timeout = timeout;
  }

  /// Sets one deadline, in [System#nanoTime], for the whole request. It is then not sent again if
  /// its connection is lost.
  public ApiRequest withDeadline(long nanos) {
    deadline = nanos;
    fixedDeadline = true;
    return this;
  }

  public ApiEndpoint endpoint() {
    return endpoint;
  }

  /// Sends the request, and returns once a successful answer has begun. The body is changed to suit
  /// the server.
  public void post(ObjectNode body, Map<String, String> headers) throws InterruptedException {
    send(
        body,
        request -> {
          headers.forEach(request::setHeader);
          request.setHeader("Content-Type", "application/json");
          request.POST(BodyPublishers.ofByteArray(Json.bytes(body)));
        });
  }

  /// The same, for a body that is not JSON.
  public void post(String type, BodyPublisher body) throws InterruptedException {
    send(Json.object(), request -> request.setHeader("Content-Type", type).POST(body));
  }

  void get() throws InterruptedException {
    send(Json.object(), HttpRequest.Builder::GET);
  }

  private void send(ObjectNode body, Consumer<HttpRequest.Builder> complete)
      throws InterruptedException {
    Quirks.Attempts attempts = endpoint.quirks().attempts(endpoint.key(), body);
    while (true) {
      HttpRequest.Builder request = SharedClient.request(endpoint.uri());
      complete.accept(request);
      awaitHead(attempts.authorize(request).build());
      if (status / 100 == 2) {
        unproven = attempts;
        return;
      }
      String explanation = readError();
      if (!attempts.adaptTo(status, explanation) || !http.reset()) {
        throw refusal(explanation);
      }
    }
  }

  private void awaitHead(HttpRequest request) throws InterruptedException {
    waitAtMost(timeout);
    try {
      HttpResponse.ResponseInfo head =
          fixedDeadline ? http.sendOnce(request, deadline) : http.send(() -> request, deadline);
      status = head.statusCode();
      retryAfter = status / 100 == 2 ? Duration.ZERO : HttpCall.retryAfter(head.headers());
      contentType = head.headers().firstValue("Content-Type").orElse("").toLowerCase(Locale.ROOT);
    } catch (IOException e) {
      throw endpoint.disconnected(e);
    } catch (TimeoutException _) {
      throw timedOut();
    }
  }

  /// The answer's type in lower case, with its parameters; or empty.
  public String contentType() {
    return contentType;
  }

  /// The next bytes, or null at the end. Bytes alone do not move the deadline.
  public byte @Nullable [] read() throws InterruptedException {
    return read(1);
  }

  /// The same, in whole units of so many bytes.
  public byte @Nullable [] read(int unit) throws InterruptedException {
    byte[] bytes;
    try {
      bytes = http.read(deadline, unit);
    } catch (IOException e) {
      throw endpoint.disconnected(e);
    } catch (TimeoutException _) {
      throw timedOut();
    }
    received += bytes == null ? 0 : bytes.length;
    if (received > maxBytes) {
      throw tooLarge("more than " + (maxBytes >> 20) + " MiB");
    }
    return bytes;
  }

  /// The whole answer, which must be a JSON object that is not an error.
  public JsonNode readJson() throws InterruptedException {
    var body = new ByteArrayOutputStream();
    for (byte[] bytes = read(); bytes != null; bytes = read()) {
      body.writeBytes(bytes);
    }
    JsonNode json = checked(body.toString(UTF_8));
    shareQuirks();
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

  public String readError() throws InterruptedException {
    return http.readError(deadline);
  }

  /// Content has come, so the wait starts again.
  public void progress() {
    hadContent = true;
    shareQuirks();
    waitAtMost(timeout);
  }

  private void shareQuirks() {
    if (unproven != null) {
      unproven.accepted();
      unproven = null;
    }
  }

  public void waitAtMost(Duration wait) {
    if (!fixedDeadline) {
      deadline = System.nanoTime() + wait.toNanos();
    }
  }

  /// Everything wanted has been read, so the connection may go back to the pool.
  public void release() {
    released = true;
    http.closeSoon();
  }

  @Override
  public void close() {
    if (!released) {
      http.close();
    }
  }

  public StreamException refusal(String body) {
    return endpoint.refusal(status, retryAfter, body);
  }

  public StreamException unexpected(String what, Object sent) {
    return endpoint.unexpected(what, sent);
  }

  public StreamException tooLarge(String what) {
    return endpoint.failure(Kind.BAD_RESPONSE, "too_large", "sent " + what);
  }

  private StreamException timedOut() {
    String stalled = hadContent ? "stalled for " : "sent no content within ";
    String what = fixedDeadline ? "did not answer within " : stalled;
    return endpoint.failure(Kind.TIMEOUT, "timeout", what + timeout.toMillis() + " ms");
  }
}
