package dev.antiphon.internal.console;

import static dev.antiphon.testing.ScriptedSpeech.beeps;
import static dev.antiphon.testing.ScriptedSpeech.hearing;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.Antiphon;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.IdleCall;
import dev.antiphon.testing.RawSocketClient;
import dev.antiphon.testing.ScriptedSpeech;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConsoleRoutesTest {
  private static final String STATUS = "/v1/status";

  private static Antiphon.Builder builder() {
    return Antiphon.builder().port(0).recognizer(hearing()).synthesizer(beeps());
  }

  private static HttpResponse<String> get(Antiphon server, String path, String... headers)
      throws Exception {
    var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + path));
    if (headers.length > 0) {
      request.headers(headers);
    }
    try (var http = HttpClient.newHttpClient()) {
      return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
  }

  @Test
  void filesNeedNoKeyAndNameTheirType() throws Exception {
    try (var server = builder().setting("API_KEYS", "key").start()) {
      String[][] files = {
        {"/", "text/html"},
        {"/client/antiphon.js", "text/javascript"},
        {"/console/layout.css", "text/css"},
        {"/console/icons.svg", "image/svg+xml"}
      };
      for (String[] file : files) {
        HttpResponse<String> answer = get(server, file[0]);
        assertThat(answer.statusCode()).as(file[0]).isEqualTo(200);
        assertThat(answer.headers().firstValue("Content-Type").orElseThrow()).startsWith(file[1]);
        assertThat(answer.headers().firstValue("Content-Security-Policy").orElseThrow())
            .startsWith("default-src 'none'");
      }
      for (String path :
          new String[] {
            "/console/", "/client/none.js", "/client/%2e%2e/%2e%2e/PipelineInfo.class"
          }) {
        assertThat(get(server, path, "Authorization", "Bearer key").statusCode())
            .as(path)
            .isEqualTo(404);
      }
    }
  }

  @Test
  void statusNeedsTheKeyAndShowsNoKeyOrAddress() throws Exception {
    try (var model = new OpenAiSimulator();
        var server =
            builder()
                .setting("API_KEYS", "key")
                .setting("LLM_BASE_URL", model.baseUrl())
                .setting("LLM_API_KEY", "model-secret")
                .setting("LLM_MODEL", "small")
                .start()) {
      assertThat(get(server, STATUS).statusCode()).isEqualTo(401);
      assertThat(get(server, STATUS, "Authorization", "Bearer other").statusCode()).isEqualTo(401);
      assertThat(get(server, STATUS, "Authorization", "Bearer key").body())
          .contains("{\"stage\":\"agent\",\"provider\":\"openai\",\"model\":\"small\"}")
          .contains("{\"stage\":\"recognition\",\"provider\":\"custom\",\"model\":\"\"}")
          .doesNotContain("model-secret", "127.0.0.1");
    }
  }

  @Test
  void aRefusalKeepsTheHeadersThatItsRouteHadSet() throws Exception {
    try (var server = builder().setting("API_KEYS", "key").start()) {
      HttpResponse<String> refused = get(server, STATUS);
      assertThat(refused.body()).contains("invalid_api_key");
      assertThat(refused.headers().map())
          .containsEntry("Access-Control-Allow-Origin", List.of("*"))
          .containsEntry("Cache-Control", List.of("no-store"))
          .containsEntry("WWW-Authenticate", List.of("Bearer"))
          .containsEntry("Content-Type", List.of("application/json"));
    }
  }

  @Test
  void statusNamesTheDemoAndSaysWhenNoCallFits() throws Exception {
    try (var server = builder().setting("MAX_CALLS", "1").start()) {
      assertThat(get(server, STATUS).body()).contains("\"provider\":\"demo\"", "\"full\":false");
      try (var _ = new IdleCall(server.uri())) {
        assertThat(get(server, STATUS).body()).contains("\"full\":true");
      }
    }
  }

  @Test
  void statusAndTheUpgradeAgreeOnPagesAndOnAKeyThatIsFull() throws Exception {
    String key = "Authorization: Bearer key";
    try (var server =
        ScriptedSpeech.server(
                "API_KEYS", "key,other",
                "ALLOWED_ORIGINS", "https://app.example",
                "MAX_CALLS_PER_KEY", "1")
            .start()) {
      int port = server.port();
      String foreign = "Origin: https://page.example";
      assertThat(RawSocketClient.tryUpgrade(port, "/v1/realtime", key, foreign).status())
          .isEqualTo(403);
      assertThat(RawSocketClient.http(port, "GET", STATUS, "", key, foreign).body())
          .contains("origin_not_allowed", "VOICEAGENT_ALLOWED_ORIGINS");

      try (var _ = RawSocketClient.open(port, "/v1/realtime", key, "Origin: https://app.example")) {
        assertThat(RawSocketClient.tryUpgrade(port, "/v1/realtime", key).status()).isEqualTo(429);
        assertThat(get(server, STATUS, "Authorization", "Bearer key").body())
            .contains("\"full\":true");
        assertThat(get(server, STATUS, "Authorization", "Bearer other").body())
            .contains("\"full\":false");
      }
    }
  }

  @Test
  void withoutKeysStatusIsForPagesOnThisMachine() throws Exception {
    try (var server = builder().start();
        var socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      assertThat(get(server, STATUS, "Origin", "http://localhost:3000").statusCode())
          .isEqualTo(200);
      assertThat(get(server, STATUS, "Origin", "https://page.example").statusCode()).isEqualTo(403);

      String proxied = "GET /v1/status HTTP/1.1\r\nHost: page.example\r\nConnection: close\r\n\r\n";
      socket.getOutputStream().write(proxied.getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8)).endsWith("403");
    }
  }
}
