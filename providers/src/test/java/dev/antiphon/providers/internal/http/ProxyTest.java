package dev.antiphon.providers.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Prompt;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.local.store.ModelCache;
import dev.antiphon.providers.internal.local.store.ModelFile;
import dev.antiphon.providers.internal.openai.ModelList;
import dev.antiphon.providers.openai.OpenAiChat;
import dev.antiphon.providers.openai.OpenAiEndpoint;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Every client, in a process whose environment names a proxy. That process can look up no host,
/// and the proxy refuses all that it is asked.
class ProxyTest {
  private final List<String> asked = new CopyOnWriteArrayList<>();

  @Test
  void everyClientGoesThroughTheProxyWithItsPassword(@TempDir Path folder) throws Exception {
    Path output = folder.resolve("output");
    try (var proxy = new ServerSocket(0, 8, InetAddress.ofLiteral("127.0.0.1"))) {
      Thread.startVirtualThread(() -> refuseAll(proxy));
      var command =
          new ProcessBuilder(
              Path.of(System.getProperty("java.home"), "bin", "java").toString(),
              "-XX:TieredStopAtLevel=1",
              "-Djdk.net.hosts.file=" + Files.createFile(folder.resolve("hosts")),
              "-cp",
              System.getProperty("java.class.path"),
              Clients.class.getName());
      String url = "http://ann:p%40ss+1@127.0.0.1:" + proxy.getLocalPort();
      command.environment().clear();
      command
          .environment()
          .putAll(
              Map.of(
                  "HTTPS_PROXY",
                  url,
                  "http_proxy",
                  url,
                  "NO_PROXY",
                  "inside.test",
                  "HF_ENDPOINT",
                  "https://hub.test",
                  "XDG_CACHE_HOME",
                  folder.toString()));
      Process process = command.redirectErrorStream(true).redirectOutput(output.toFile()).start();
      try {
        assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
      } finally {
        process.destroyForcibly();
      }
    }

    String password = " Basic " + Base64.getEncoder().encodeToString("ann:p@ss+1".getBytes(UTF_8));
    assertThat(asked)
        .as(Files.readString(output))
        .containsExactly(
            "CONNECT chat.test:443" + password,
            "GET http://plain.test/v1/models" + password,
            "CONNECT socket.test:443" + password,
            "CONNECT hub.test:443" + password);
    assertThat(Files.readString(output))
        .contains("the proxy wants", "inside.test/v1/chat/completions cannot be reached")
        .doesNotContain("ss+1");
  }

  private void refuseAll(ServerSocket proxy) {
    while (!proxy.isClosed()) {
      try (Socket client = proxy.accept()) {
        List<String> head =
            new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8))
                .lines()
                .takeWhile(line -> !line.isEmpty())
                .toList();
        String password =
            head.stream().filter(line -> line.startsWith("Proxy-Auth")).findAny().orElse(":");
        asked.add(head.getFirst().replace(" HTTP/1.1", "") + password.split(":", -1)[1]);
        String answer =
            """
            HTTP/1.1 407 No\r
            Proxy-Authenticate: Basic realm="p"\r
            Content-Length: 0\r
            Connection: close\r
            \r
            """;
        client.getOutputStream().write(answer.getBytes(UTF_8));
      } catch (IOException _) {
        // The test is over.
      }
    }
  }

  /// Tries each client, and prints why it failed.
  static final class Clients implements WebSocketLink.Listener {
    private static final Duration PATIENT = Duration.ofMinutes(1);

    private final CompletableFuture<Throwable> failure = new CompletableFuture<>();

    void main() throws Exception {
      for (String url : List.of("https://chat.test/v1", "https://api.inside.test/v1")) {
        try {
          new OpenAiChat(OpenAiEndpoint.of(url, "m").withTimeout(PATIENT))
              .respond(Prompt.of(List.of()), null);
        } catch (RuntimeException e) {
          System.out.println(e.getMessage());
        }
      }
      ModelList.of(URI.create("http://plain.test/v1"), Optional.empty(), PATIENT);
      new WebSocketLink(new Scope(), PATIENT, this)
          .connect(URI.create("wss://socket.test/"), Map.of());
      System.out.println(failure.get());
      try {
        ModelCache.of(System.getenv(), System.out).locate(new ModelFile("a/b", "c", "d", 1, ""));
      } catch (IllegalStateException e) {
        System.out.println(e.getMessage());
      }
    }

    @Override
    public void failed(Throwable cause) {
      failure.complete(cause);
    }

    @Override
    public void binary(byte[] message) {}

    @Override
    public void text(String message) {}

    @Override
    public void drained() {}
  }
}
