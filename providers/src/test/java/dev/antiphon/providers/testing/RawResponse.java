package dev.antiphon.providers.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;

/// A simulator's chunked HTTP response. Each write goes out at once.
public final class RawResponse {
  private final HttpExchange exchange;

  RawResponse(HttpExchange exchange) {
    this.exchange = exchange;
  }

  public RawResponse header(String name, String value) {
    exchange.getResponseHeaders().set(name, value);
    return this;
  }

  /// Sends the head; an empty type sends none.
  public RawResponse begin(int status, String contentType) throws IOException {
    if (!contentType.isEmpty()) {
      exchange.getResponseHeaders().set("Content-Type", contentType);
    }
    exchange.sendResponseHeaders(status, 0);
    exchange.getResponseBody().flush();
    return this;
  }

  public RawResponse write(String text) throws IOException {
    return write(text.getBytes(UTF_8));
  }

  public RawResponse write(byte[] bytes) throws IOException {
    exchange.getResponseBody().write(bytes);
    exchange.getResponseBody().flush();
    return this;
  }

  /// Sends the bytes one by one.
  public RawResponse trickle(byte[] bytes) throws IOException {
    for (byte one : bytes) {
      write(new byte[] {one});
    }
    return this;
  }

  /// Repeats the text every 20 ms, and returns when the client has dropped the connection.
  public void repeatUntilDropped(String text) throws InterruptedException {
    try {
      while (true) {
        write(text);
        Thread.sleep(20);
      }
    } catch (IOException dropped) {
      // This server learns of a disconnect only by writing.
    }
  }

  /// Ends the script by cutting the connection.
  @SuppressWarnings("DoNotCallSuggester") // Throwing is how this server is made to.
  public void drop() throws IOException {
    throw new IOException("Dropped by the script");
  }

  boolean hasBegun() {
    return exchange.getResponseCode() > 0;
  }
}
