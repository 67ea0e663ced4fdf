package dev.antiphon.providers.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;

/// A strict stand-in, on loopback, for one of the services that answer turn questions.
///
/// It holds no model: a script gives each answer. Scripts run on the request's virtual thread and
/// may block. Unscripted, every turn is `complete` and every overlap an `interrupt`.
public final class ClassifierSimulator implements AutoCloseable {
  public static final String KEY = "sk-simulated-7f3a";

  private static final int MAX_RECORDED = 10_000;

  static {
    // Otherwise each small write waits some 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  /// Which service it stands in for.
  public enum Service {
    QWEN_TURBO("/compatible-mode/v1", "qwen-turbo"),
    BAILIAN("/compatible-mode/v1", "decision-model-preview"),
    JEV("/v1", "jev-1.13.0"),
    LLM("/v1", "gpt-4o-mini");

    final String basePath;
    public final String defaultModel;

    Service(String basePath, String defaultModel) {
      this.basePath = basePath;
      this.defaultModel = defaultModel;
    }

    /// Its name in the settings.
    public String provider() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public boolean isSystemOne() {
      return this == BAILIAN || this == JEV;
    }
  }

  /// A request that passed every check.
  ///
  /// @param headers by name, in any case
  /// @param text the body as it was sent
  /// @param body the same, parsed
  /// @param shown the object that holds the transcript
  /// @param clientPort tells connections apart
  public record Request(
      Headers headers, String text, JsonNode body, JsonNode shown, int clientPort) {
    public String transcript() {
      return shown.path("transcript").asText();
    }

    public boolean isInterruption() {
      return shown.has("assistant_playback");
    }
  }

  /// Answers a request.
  @FunctionalInterface
  public interface Script {
    void run(Request request, ClassifierReply reply) throws Exception;
  }

  private final Service service;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final HttpServer server;
  private final Queue<Request> requests = new LinkedBlockingQueue<>(MAX_RECORDED);
  private volatile String key = KEY;
  private volatile String model;
  private volatile Script script =
      (request, reply) -> reply.choose(request.isInterruption() ? "interrupt" : "complete", 0.99);

  /// Starts on a free port, serving the default model to [#KEY].
  public ClassifierSimulator(Service service) {
    this.service = service;
    this.model = service.defaultModel;
    try {
      server =
          HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 1024);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.start();
  }

  public Service service() {
    return service;
  }

  public URI baseUrl() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + service.basePath);
  }

  /// With an empty key, a request must carry none.
  public ClassifierSimulator requireKey(String apiKey) {
    key = apiKey;
    return this;
  }

  /// Serves this model and no other.
  public ClassifierSimulator serve(String modelName) {
    model = modelName;
    return this;
  }

  public ClassifierSimulator onRequest(Script answer) {
    script = answer;
    return this;
  }

  /// The valid requests so far, oldest first.
  public List<Request> requests() {
    return List.copyOf(requests);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  /// An exception that escapes makes the server drop the connection.
  private void handle(HttpExchange exchange) throws IOException {
    var out = new RawResponse(exchange);
    try {
      String text = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
      var rules = new ClassifierRules(service, key, model);
      JsonNode body = rules.check(exchange, text);
      int port = exchange.getRemoteAddress().getPort();
      var request = new Request(exchange.getRequestHeaders(), text, body, rules.shown(body), port);
      requests.offer(request);
      script.run(request, new ClassifierReply(service, request, out));
    } catch (OpenAiSimulator.Refusal refusal) {
      out.begin(refusal.status, "application/json");
      out.write(ClassifierReply.errorBody(service, refusal));
    } catch (Exception e) {
      throw new IOException(e);
    }
    exchange.close();
  }
}
