package dev.antiphon.providers.internal.local.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModelStoreTest {
  private static final byte[] WEIGHTS = "weights ".repeat(50_000).getBytes(UTF_8);
  private static final String ROUTE = "/maker/model/resolve/abc123/onnx/model.onnx";

  @TempDir Path folder;
  private final ByteArrayOutputStream shown = new ByteArrayOutputStream();
  private final PrintStream progress = new PrintStream(shown, true, UTF_8);
  private final AtomicInteger requests = new AtomicInteger();
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private volatile HttpHandler answer = exchange -> send(exchange, WEIGHTS);
  private HttpServer hub;
  private ModelFile file;

  @BeforeEach
  void startHub() throws Exception {
    String hash = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(WEIGHTS));
    file = new ModelFile("maker/model", "abc123", "onnx/model.onnx", WEIGHTS.length, hash);
    hub = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    hub.setExecutor(Thread::startVirtualThread);
    hub.createContext(
        ROUTE,
        exchange -> {
          requests.incrementAndGet();
          answer.handle(exchange);
        });
    hub.start();
  }

  @AfterEach
  void stopHub() {
    released.complete(null);
    hub.stop(0);
  }

  @Test
  void theTokenGoesToTheHubAndNotWhereItRedirects() throws Exception {
    var tokens = new CopyOnWriteArrayList<String>();
    var storage =
        HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    storage.createContext(
        "/",
        exchange -> {
          tokens.add("storage " + exchange.getRequestHeaders().getFirst("Authorization"));
          send(exchange, WEIGHTS);
        });
    String elsewhere = "http://127.0.0.1:" + storage.getAddress().getPort() + "/file";
    answer =
        exchange -> {
          tokens.add("hub " + exchange.getRequestHeaders().getFirst("Authorization"));
          exchange.getResponseHeaders().set("Location", requests.get() == 1 ? ROUTE : elsewhere);
          exchange.sendResponseHeaders(302, -1);
          exchange.close();
        };
    storage.start();
    try {
      assertThat(cacheWithToken("hf_secret").locate(file)).hasBinaryContent(WEIGHTS);
    } finally {
      storage.stop(0);
    }
    assertThat(tokens)
        .containsExactly("hub Bearer hf_secret", "hub Bearer hf_secret", "storage null");
  }

  @Test
  void aBadTokenIsNotShownAndDoesNotKeepAPublicFileAway() throws Exception {
    assertThatThrownBy(() -> cacheWithToken("hf_\nsecret").locate(file))
        .hasMessageContaining("HF_TOKEN")
        .satisfies(e -> assertThat(e + " " + e.getCause().getCause()).doesNotContain("secret"));
    answer =
        exchange -> {
          if (exchange.getRequestHeaders().containsKey("Authorization")) {
            exchange.sendResponseHeaders(401, -1);
            exchange.close();
          } else {
            send(exchange, WEIGHTS);
          }
        };
    assertThat(cacheWithToken("hf_expired").locate(file)).hasBinaryContent(WEIGHTS);
  }

  private ModelCache cacheWithToken(String token) {
    return ModelCache.of(
        Map.of("XDG_CACHE_HOME", folder.toString(), "HF_ENDPOINT", endpoint(), "HF_TOKEN", token),
        progress);
  }

  @Test
  void downloadsOnceFromTheNamedEndpointIntoTheUsersCache() throws Exception {
    var environment = Map.of("XDG_CACHE_HOME", folder.toString(), "HF_ENDPOINT", endpoint() + "/");

    Path copy = ModelCache.of(environment, progress).locate(file);

    assertThat(copy).isEqualTo(folder.resolve("antiphon/model.onnx")).hasBinaryContent(WEIGHTS);
    assertThat(ModelCache.of(environment, progress).locate(file)).isEqualTo(copy);
    assertThat(requests).hasValue(1);
    assertThat(shown.toString(UTF_8).lines())
        .hasSize(5)
        .endsWith("Downloading model.onnx (0.4 MB): 100%");
  }

  @Test
  void followsARedirect() throws Exception {
    hub.createContext("/storage", exchange -> send(exchange, WEIGHTS));
    answer =
        exchange -> {
          exchange.getResponseHeaders().add("Location", "/storage");
          exchange.sendResponseHeaders(302, -1);
        };

    assertThat(cache().locate(file)).hasBinaryContent(WEIGHTS);
  }

  @Test
  void replacesADamagedCopy() throws Exception {
    Files.write(folder.resolve("model.onnx"), new byte[WEIGHTS.length]);

    assertThat(cache().locate(file)).hasBinaryContent(WEIGHTS);
  }

  @Test
  void twoDownloadsAtOnceNeverShowPartOfAFile() throws Exception {
    var halfway = new CompletableFuture<Void>();
    answer =
        exchange -> {
          sendHalf(exchange);
          halfway.complete(null);
          released.join();
          exchange.getResponseBody().write(WEIGHTS, WEIGHTS.length / 2, WEIGHTS.length / 2);
          exchange.close();
        };
    var slow = new FutureTask<>(() -> cache().locate(file));
    Thread.startVirtualThread(slow);
    halfway.join();
    assertThat(folder.resolve("model.onnx")).doesNotExist();

    answer = exchange -> send(exchange, WEIGHTS);
    assertThat(cache().locate(file)).hasBinaryContent(WEIGHTS);
    released.complete(null);

    assertThat(slow.get()).hasBinaryContent(WEIGHTS);
    assertThat(folder.toFile().list()).containsExactly("model.onnx");
  }

  @Test
  void refusesOtherContent() {
    answer = exchange -> send(exchange, new byte[WEIGHTS.length]);
    assertFails(cache(), "pinned SHA-256");

    answer = exchange -> send(exchange, new byte[WEIGHTS.length + 1]);
    assertFails(cache(), "more than the expected 400000 bytes");
  }

  @Test
  void namesARefusalAndABrokenConnection() {
    answer = exchange -> exchange.sendResponseHeaders(403, -1);
    assertFails(cache(), "HTTP 403");

    answer =
        exchange -> {
          sendHalf(exchange);
          exchange.close();
        };
    assertFails(cache(), "the connection broke");
  }

  @Test
  void givesUpOnAStalledDownload() {
    answer =
        exchange -> {
          sendHalf(exchange);
          released.join();
        };

    assertFails(
        new ModelCache(folder, endpoint(), "", progress, Duration.ofMillis(100)),
        "nothing arrived for");
  }

  @Test
  void namesAnEndpointThatIsNoAddress() {
    assertFails(
        new ModelCache(folder, "my mirror", "", progress, Duration.ofMinutes(1)), "not an http");
  }

  @ParameterizedTest
  @ValueSource(strings = {"model.onnx", "onnx/model.onnx"})
  void readsAFolderInEitherLayout(String place) throws IOException {
    Files.createDirectory(folder.resolve("onnx"));
    Path copy = Files.write(folder.resolve(place), WEIGHTS);

    assertThat(new ModelFolder(folder).locate(file)).isEqualTo(copy);
  }

  @Test
  void saysWhereToGetWhatAFolderLacks() throws IOException {
    assertThatThrownBy(() -> new ModelFolder(folder).locate(file))
        .hasMessageContainingAll("model.onnx is missing", "https://huggingface.co" + ROUTE);

    Path pointer = Files.writeString(folder.resolve("model.onnx"), "a Git LFS pointer");
    assertThatThrownBy(() -> new ModelFolder(folder).locate(file))
        .hasMessageContaining(pointer + " is damaged or another version");
    assertThat(pointer).hasContent("a Git LFS pointer");
  }

  @Test
  void redrawsOneLineOnATerminal() {
    try (var bar = new ProgressBar(progress, true, "voice", 2_000_000)) {
      bar.show(1_000_000);
      bar.show(1_000_001);
    }

    assertThat(shown.toString(UTF_8))
        .isEqualToNormalizingNewlines(
            "\r[                    ]   0% voice (2.0 MB)\r[##########          ]  50% voice (2.0 MB)\n");
  }

  private void assertFails(ModelCache cache, String causeRegex) {
    assertThatThrownBy(() -> cache.locate(file))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll(ROUTE, "VOICEAGENT_MODEL_DIR")
        .hasMessageFindingMatch(causeRegex);
    assertThat(folder).isEmptyDirectory();
  }

  private ModelCache cache() {
    return new ModelCache(folder, endpoint(), "", progress, Duration.ofMinutes(1));
  }

  private String endpoint() {
    return "http://127.0.0.1:" + hub.getAddress().getPort();
  }

  private static void send(HttpExchange exchange, byte[] body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private static void sendHalf(HttpExchange exchange) throws IOException {
    exchange.sendResponseHeaders(200, WEIGHTS.length);
    exchange.getResponseBody().write(WEIGHTS, 0, WEIGHTS.length / 2);
    exchange.getResponseBody().flush();
  }
}
