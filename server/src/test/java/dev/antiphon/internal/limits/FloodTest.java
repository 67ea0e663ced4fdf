package dev.antiphon.internal.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.cli.Program;
import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.RealtimeTestClient;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.net.http.WebSocketHandshakeException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import javax.net.SocketFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// A server with a 256 MB heap and 1,024 descriptors is flooded by clients with no key, while one
/// call goes on and new ones are answered. With `-Dmeasure`, each flood lasts 30 s, and it prints
/// how long new calls took and how the live one kept its pace.
class FloodTest {
  private static final String KEY = "5c1f0e7ab94d26083fa1d7c4e9b05a62";

  private static final Duration LENGTH = Duration.ofSeconds(SmallServer.MEASURE ? 30 : 0);

  private static Program server;
  private static URI url;
  private static HealthyCall healthy;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    var command = new ArrayList<>(List.of("sh", "-c", "ulimit -n 1024 && exec \"$@\"", "sh"));
    // The optimising compiler would take most of a short run's processor time.
    command.addAll(
        SmallServer.command(SmallServer.MEASURE ? SmallServer.VECTORS : "-XX:TieredStopAtLevel=1"));
    server = new Program(folder, Map.of("VOICEAGENT_API_KEYS", KEY), command);
    url = server.awaitUrl();
    healthy = new HealthyCall(url, KEY);
    healthy.assertGoesOn();
  }

  @AfterAll
  static void stop() throws Exception {
    try (var _ = server;
        var _ = healthy) {
      assertThat(server.log())
          .doesNotContain("OutOfMemoryError", "Too many open files", "the heap", "\tat ");
    }
  }

  @Test
  void longRequestLines() throws Exception {
    byte[] line = ("GET /" + "a".repeat(120_000)).getBytes(UTF_8);
    survives("long request lines", 2_500, socket -> socket.getOutputStream().write(line));
  }

  @Test
  void silentConnections() throws Exception {
    survives("silent connections", 1_100, _ -> {});
  }

  @Test
  void requestsWithoutPause() throws Exception {
    byte[] requests = "GET /health/live HTTP/1.1\r\nHost: x\r\n\r\n".repeat(200).getBytes(UTF_8);
    survives(
        "requests without pause",
        50,
        socket -> {
          Thread.startVirtualThread(() -> discardAnswers(socket));
          while (!Thread.currentThread().isInterrupted()) {
            socket.getOutputStream().write(requests);
          }
        });
  }

  private static void discardAnswers(Socket socket) {
    try {
      socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    } catch (IOException _) {
      // The writer will notice too.
    }
  }

  private static void survives(String name, int clients, Flood.Act act) throws Exception {
    healthy.pace();
    long start = System.nanoTime();
    var waits = new ArrayList<Long>();
    try (var flood = new Flood(SocketFactory.getDefault(), url.getPort(), clients, act)) {
      Eventually.until("the flood is on", () -> flood.connections() >= clients);
      do {
        waits.add(millisToAnswerANewCall());
        healthy.assertGoesOn();
      } while (System.nanoTime() - start < LENGTH.toNanos());
      if (SmallServer.MEASURE) {
        System.out.printf(
            "%s: %d connections; new calls answered in %s ms; %s%n",
            name, flood.connections(), waits, healthy.pace());
      }
    }
  }

  private static long millisToAnswerANewCall() throws InterruptedException {
    long start = System.nanoTime();
    Eventually.until("a new call is answered", FloodTest::answersANewCall);
    return (System.nanoTime() - start) / 1_000_000;
  }

  /// On a busy machine the server may run late, and then rightly asks to try again.
  private static boolean answersANewCall() {
    try (var call = RealtimeTestClient.connect(url, Map.of("Authorization", "Bearer " + KEY))) {
      call.type("Hello");
      call.send("response.create");
      call.await("response.output_audio_transcript.delta");
      return true;
    } catch (CompletionException e) {
      if (e.getCause() instanceof WebSocketHandshakeException refusal
          && refusal.getResponse().statusCode() == 503) {
        return false;
      }
      throw e;
    }
  }
}
