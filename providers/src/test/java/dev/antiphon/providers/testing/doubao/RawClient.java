package dev.antiphon.providers.testing.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;

/// The JDK's WebSocket client with nothing on top, for testing the simulator itself.
final class RawClient implements WebSocket.Listener {
  static final HttpClient HTTP = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

  final String sessionId = UUID.randomUUID().toString();
  final CompletableFuture<String> closed = new CompletableFuture<>();
  final WebSocket socket;

  private final BlockingQueue<byte[]> messages = new LinkedBlockingQueue<>(10_000);
  private final ByteArrayOutputStream parts = new ByteArrayOutputStream();

  RawClient(DoubaoSimulator simulator, Service service) {
    this(simulator, service, Map.of("X-Api-Key", DoubaoSimulator.API_KEY));
  }

  RawClient(DoubaoSimulator simulator, Service service, Map<String, String> credentials) {
    WebSocket.Builder builder = HTTP.newWebSocketBuilder().connectTimeout(Duration.ofSeconds(30));
    credentials.forEach(builder::header);
    builder.header("X-Api-Connect-Id", sessionId).header("X-Api-Request-Id", sessionId);
    String resource = "X-Api-Resource-Id";
    String path =
        switch (service) {
          case ASR -> {
            builder.header(resource, "volc.bigasr.sauc.duration");
            yield "/api/v3/sauc/bigmodel_async";
          }
          case AST -> {
            builder.header(resource, "volc.service_type.10053");
            yield "/api/v4/ast/v2/translate";
          }
          case DIALOGUE -> {
            builder.header(resource, "volc.speech.dialog");
            yield "/api/v3/realtime/dialogue";
          }
          default -> "/api/v3/duplex/realtime/dialogue";
        };
    socket =
        builder
            .buildAsync(URI.create(simulator.baseUrl().replace("http", "ws") + path), this)
            .join();
  }

  void send(byte[] message) {
    socket.sendBinary(ByteBuffer.wrap(message), true).orTimeout(30, TimeUnit.SECONDS).join();
  }

  void send(String message) {
    socket.sendText(message, true).orTimeout(30, TimeUnit.SECONDS).join();
  }

  byte[] next() {
    try {
      return requireNonNull(messages.poll(30, TimeUnit.SECONDS), "no message came");
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /// Reads up to and including the first message that matches.
  <T> List<T> until(Function<byte[], T> decoder, Predicate<T> last) {
    var read = new ArrayList<T>();
    do {
      read.add(decoder.apply(next()));
    } while (!last.test(read.getLast()));
    return read;
  }

  @Override
  public CompletionStage<?> onBinary(WebSocket from, ByteBuffer data, boolean last) {
    var bytes = new byte[data.remaining()];
    data.get(bytes);
    return take(from, bytes, last);
  }

  @Override
  public CompletionStage<?> onText(WebSocket from, CharSequence data, boolean last) {
    return take(from, data.toString().getBytes(UTF_8), last);
  }

  @Override
  public CompletionStage<?> onClose(WebSocket from, int code, String reason) {
    closed.complete(code + " " + reason);
    return null;
  }

  @Override
  public void onError(WebSocket from, Throwable error) {
    closed.complete(error.toString());
  }

  private CompletionStage<?> take(WebSocket from, byte[] bytes, boolean last) {
    parts.writeBytes(bytes);
    if (last) {
      messages.add(parts.toByteArray());
      parts.reset();
    }
    from.request(1);
    return null;
  }
}
