package dev.antiphon.providers.internal.classify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.http.Exchange;
import dev.antiphon.providers.internal.http.SharedClient;
import dev.antiphon.providers.internal.openai.Quirks;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/// One request to a model, with one deadline for all of it and a limit on the answer's size.
///
/// **Threads.** One thread uses it; any thread may [#close] it.
final class Post implements AutoCloseable {
  /// An answer is a few hundred bytes, but a model may stream its reasoning first.
  private static final int MAX_BYTES = 1 << 20;

  final RemoteModel model;
  private final long deadline;
  private final Exchange exchange = new Exchange();
  private int status;
  private String contentType = "";
  private int received;
  private byte @Nullable [] unread = new byte[0];
  private int position;
  private volatile boolean released;

  Post(RemoteModel model, long deadline) {
    this.model = model;
    this.deadline = deadline;
  }

  /// Returns once a successful answer has begun. The body is changed to suit the server.
  void send(ObjectNode body) throws IOException, TimeoutException, InterruptedException {
    Quirks.Attempts attempts = model.quirks.attempts(model.key, body);
    while (true) {
      HttpRequest.Builder request =
          attempts
              .authorize(SharedClient.request(model.uri))
              .header("Content-Type", "application/json")
              .POST(HttpRequest.BodyPublishers.ofString(body.toString(), UTF_8));
      HttpResponse.ResponseInfo head = exchange.sendOnce(request.build(), deadline);
      status = head.statusCode();
      contentType = head.headers().firstValue("Content-Type").orElse("").toLowerCase(Locale.ROOT);
      if (status / 100 == 2) {
        attempts.accepted();
        return;
      }
      String explanation = readExplanation();
      if (!attempts.adaptTo(status, explanation) || !exchange.reset()) {
        throw model.refusal(status, explanation);
      }
    }
  }

  boolean isAnsweredInJson() {
    return contentType.startsWith("application/json");
  }

  /// The whole answer, which must be a JSON object.
  JsonNode readJson() throws IOException, TimeoutException, InterruptedException {
    return checked(readAll());
  }

  /// The text as a JSON object. Some services report an error in one under status 200.
  JsonNode checked(String text) {
    JsonNode json = Json.parse(text);
    if (!json.isObject()) {
      throw model.unexpected("something other than a JSON object", text);
    }
    if (json.hasNonNull("error")) {
      throw model.refusal(status, text);
    }
    return json;
  }

  /// The next line, or null at the end. It is decoded whole, so a read may end inside a character.
  @Nullable String readLine() throws IOException, TimeoutException, InterruptedException {
    var line = new ByteArrayOutputStream();
    for (; unread != null; unread = read(), position = 0) {
      while (position < unread.length) {
        byte next = unread[position++];
        if (next == '\n' || next == '\r') {
          return line.toString(UTF_8);
        }
        line.write(next);
      }
    }
    return line.size() == 0 ? null : line.toString(UTF_8);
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

  private String readExplanation() throws InterruptedException {
    try {
      return readAll();
    } catch (IOException | TimeoutException | StreamException _) {
      return ""; // The status says more than this failure would, and a fragment may be half a key.
    }
  }

  private String readAll() throws IOException, TimeoutException, InterruptedException {
    var body = new ByteArrayOutputStream();
    for (byte[] bytes = read(); bytes != null; bytes = read()) {
      body.writeBytes(bytes);
    }
    return body.toString(UTF_8);
  }

  private byte @Nullable [] read() throws IOException, TimeoutException, InterruptedException {
    byte[] bytes = exchange.read(deadline);
    received += bytes == null ? 0 : bytes.length;
    if (received > MAX_BYTES) {
      throw model.failure("sent more than 1 MiB", "too_large");
    }
    return bytes;
  }
}
