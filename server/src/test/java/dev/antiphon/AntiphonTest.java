package dev.antiphon;

import static dev.antiphon.testing.ScriptedSpeech.beeps;
import static dev.antiphon.testing.ScriptedSpeech.hearing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.antiphon.testing.IdleCall;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AntiphonTest {
  @TempDir Path folder;

  private static Antiphon.Builder builder() {
    return Antiphon.builder().port(0).recognizer(hearing()).synthesizer(beeps());
  }

  private static Set<Thread> ourThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("antiphon"))
        .collect(Collectors.toSet());
  }

  @ParameterizedTest
  @CsvSource({"/, 200, Antiphon", "/health/live, 200, live", "/health/ready, 200, ready"})
  void answersPlainRequests(String path, int status, String text) throws Exception {
    try (var server = builder().start();
        var http = HttpClient.newHttpClient()) {
      var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + path));
      HttpResponse<String> answer =
          http.send(request.build(), HttpResponse.BodyHandlers.ofString());

      assertThat(answer.statusCode()).isEqualTo(status);
      assertThat(answer.body()).contains(text);
    }
  }

  @Test
  void closingEndsCallsAndWakesWhoeverWaits() throws Exception {
    Antiphon server = builder().start();
    var waiter =
        new FutureTask<>(
            () -> {
              server.awaitShutdown();
              return "woken";
            });
    Thread.startVirtualThread(waiter);
    try (var call = new IdleCall(server.uri())) {
      server.close();
      server.close();

      assertThat(call.awaitCloseCode()).isEqualTo(1001);
      assertThat(waiter.get(1, TimeUnit.MINUTES)).isEqualTo("woken");
    }
  }

  @Test
  void aReplacedStageNeverContactsItsConfiguredServer() throws Exception {
    var unused = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    var requests = new AtomicInteger();
    unused.createContext(
        "/",
        exchange -> {
          requests.incrementAndGet();
          exchange.sendResponseHeaders(404, -1);
        });
    unused.start();
    String url = "http://127.0.0.1:" + unused.getAddress().getPort() + "/v1";
    try (var _ = builder().setting("ASR_BASE_URL", url).setting("TTS_BASE_URL", url).start()) {
      assertThat(requests).hasValue(0);
    } finally {
      unused.stop(0);
    }
  }

  @Test
  void admitsNoMoreThanMaxCalls() throws Exception {
    try (var server = builder().maxCalls(1).start();
        var _ = new IdleCall(server.uri())) {
      assertThatThrownBy(() -> new IdleCall(server.uri())).hasStackTraceContaining("503");
    }
  }

  @Test
  void opensTheGivenTurnManager() throws Exception {
    var opened = new CountDownLatch(1);
    var turns =
        new TurnManagerProvider() {
          @Override
          public String name() {
            return "watched";
          }

          @Override
          public TurnManager open(TurnContext context) {
            opened.countDown();
            return TurnManagerProvider.plain().open(context);
          }
        };

    try (var server = builder().turnManager(turns).start();
        var _ = new IdleCall(server.uri())) {
      assertThat(opened.await(1, TimeUnit.MINUTES)).isTrue();
    }
  }

  @Test
  void aTakenPortIsNamedAndLeavesNoThread() throws Exception {
    Set<Thread> before = ourThreads();
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(() -> builder().port(taken.getLocalPort()).start())
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll(":" + taken.getLocalPort(), "VOICEAGENT_PORT");
    }
    for (Thread thread : ourThreads()) {
      assertThat(before.contains(thread) || thread.join(Duration.ofSeconds(30)))
          .as(thread.getName())
          .isTrue();
    }
  }

  @Test
  void aLocalModelIsNeededOnlyByAStageThatUsesIt() {
    builder().setting("MODEL_DIR", folder.toString()).start().close();

    var needsVoice =
        Antiphon.builder().port(0).recognizer(hearing()).setting("MODEL_DIR", folder.toString());
    assertThatThrownBy(needsVoice::start)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll("ljspeech", "VOICEAGENT_MODEL_DIR");
  }

  @Test
  void aFileThatIsNoModelNamesItsSetting() throws IOException {
    Path wrong = Files.writeString(folder.resolve("vad.onnx"), "text");

    assertThatThrownBy(builder().setting("VOICEAGENT_VAD_MODEL", wrong.toString())::start)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("VOICEAGENT_VAD_MODEL");
  }
}
