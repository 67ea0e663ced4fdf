package dev.antiphon.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.antiphon.internal.assembly.TestProviders;
import dev.antiphon.internal.settings.SettingSources;
import dev.antiphon.media.Scope;
import dev.antiphon.testing.CapturedLog;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StartupCheckTest {
  @ParameterizedTest
  @CsvSource({"LLM, listed, 0", "LLM, gone, 1", "ASR, gone, 1", "TTS, gone, 1"})
  void aStageIsTriedOnlyIfItsServerDoesNotListItsModel(String stage, String model, int failures)
      throws Exception {
    var requests = new AtomicInteger();
    var http = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    http.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          boolean listing = exchange.getRequestURI().getPath().endsWith("/models");
          requests.addAndGet(listing ? 0 : 1);
          String body =
              listing
                  ? "{\"data\":[{\"id\":\"listed\"}]}"
                  : "{\"error\":{\"message\":\"No such model\"}}";
          exchange.sendResponseHeaders(listing ? 200 : 404, 0);
          exchange.getResponseBody().write(body.getBytes(UTF_8));
          exchange.close();
        });
    http.start();
    String prefix = "VOICEAGENT_" + stage;
    String url = "http://127.0.0.1:" + http.getAddress().getPort() + "/v1";
    var given = SettingSources.of(Map.of(prefix + "_BASE_URL", url, prefix + "_MODEL", model));
    try (var log = new CapturedLog("dev.antiphon.internal.cli");
        var providers = TestProviders.of(given, _ -> {});
        Scope check = StartupCheck.run(providers)) {
      assertThat(check.awaitEnd(Duration.ofSeconds(30))).isTrue();

      assertThat(requests).hasValue(failures);
      assertThat(log.lines).hasSize(failures).allMatch(line -> line.contains(prefix + "_MODEL"));
    } finally {
      http.stop(0);
    }
  }
}
