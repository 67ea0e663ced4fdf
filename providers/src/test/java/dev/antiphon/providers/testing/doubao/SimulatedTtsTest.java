package dev.antiphon.providers.testing.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulatedTtsTest {
  private static final String SPEAKER = "zh_female_vv_uranus_bigtts";

  @AutoClose private final DoubaoSimulator doubao = new DoubaoSimulator();

  @Test
  void speaksEachRequestInItsOwnToneOnOneConnection() throws IOException {
    for (int tone = 1; tone <= 2; tone++) {
      var pcm = new ByteArrayOutputStream();
      List<JsonNode> lines = lines(post(SPEAKER, "Hello.").join());
      for (JsonNode line : lines) {
        pcm.writeBytes(line.hasNonNull("data") ? line.get("data").binaryValue() : new byte[0]);
      }
      assertThat(pcm.toByteArray()).isEqualTo(repeat(Tones.pcm(tone, 24_000, 20), 6));
      assertThat(lines.getLast().at("/usage/text_words").asInt()).isEqualTo(6);
    }
    assertThat(doubao.openSockets()).isEqualTo(1);
    assertThat(doubao.violations()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "S_clone, Hi, 200, 55000000",
    SPEAKER + ", ..., 200, 45002001",
    "'', Hi, 400, 45002000"
  })
  void refusesWithTheVendorsCode(String speaker, String text, int status, int code) {
    HttpResponse<String> response = post(speaker, text).join();
    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(lines(response).getFirst().findValue("code").asInt()).isEqualTo(code);
    assertThat(doubao.violations()).hasSize(1);
  }

  @Test
  void noticesAnAbortWhileItSendsNothing() {
    doubao.manual(Service.TTS);
    var response = post(SPEAKER, "Hello.");
    TtsSession session = doubao.tts(0);
    response.cancel(true);
    session.awaitClosed();
    assertThat(session.spokenMillis()).isZero();
  }

  private CompletableFuture<HttpResponse<String>> post(String speaker, String text) {
    JsonNode params =
        Json.of("text", text, "speaker", speaker, "audio_params", Json.of("format", "pcm"));
    return RawClient.HTTP.sendAsync(
        HttpRequest.newBuilder(doubao.uri().resolve("/api/v3/tts/unidirectional"))
            .timeout(Duration.ofSeconds(30))
            .header("X-Api-Key", DoubaoSimulator.API_KEY)
            .header("X-Api-Resource-Id", "seed-tts-2.0")
            .header("X-Api-Request-Id", UUID.randomUUID().toString())
            .header("X-Control-Require-Usage-Tokens-Return", "*")
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(Json.of("req_params", params).toString()))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private static List<JsonNode> lines(HttpResponse<String> response) {
    return response
        .body()
        .lines()
        .filter(line -> !line.isEmpty())
        .<JsonNode>map(line -> Json.parse(line.getBytes(UTF_8)))
        .toList();
  }

  private static byte[] repeat(byte[] frame, int count) {
    var all = new ByteArrayOutputStream();
    IntStream.range(0, count).forEach(_ -> all.writeBytes(frame));
    return all.toByteArray();
  }
}
