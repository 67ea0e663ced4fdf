package dev.antiphon.providers.testing.doubao;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SimulatedAstTest {
  @AutoClose private final DoubaoSimulator doubao = new DoubaoSimulator().anyPace();
  private final RawClient client = new RawClient(doubao, Service.AST);

  @Test
  void translatesIntoFloatsThatRunOnIntoTheSentenceEnd() throws IOException {
    doubao.translation(text -> Answer.of("你好", 100));
    List<JsonNode> events = translate("en", "zh");
    assertThat(events.stream().map(event -> event.path("event").asInt()).distinct())
        .containsExactly(650, 651, 652, 653, 654, 655, 350, 352, 351, 154, 152);
    var pieces = new StringBuilder();
    var audio = new ByteArrayOutputStream();
    for (JsonNode event : events) {
      pieces.append(event.path("event").asInt() == 651 ? event.path("text").asText() : "");
      audio.writeBytes(event.has("data") ? event.get("data").binaryValue() : new byte[0]);
    }
    assertThat(pieces).hasToString("hello there");
    assertThat(audio.size()).isEqualTo(2400 * Float.BYTES);
    assertThat(ByteBuffer.wrap(audio.toByteArray()).order(ByteOrder.LITTLE_ENDIAN).getFloat(4))
        .isEqualTo(Tones.samples(1, 24_000, 20)[1] / 32768f);
    assertThat(doubao.violations()).isEmpty();
  }

  @Test
  void losesALastFrenchSentenceThatNoSilenceFollows() {
    assertThat(translate("fr", "en").stream().map(event -> event.path("event").asInt()))
        .containsExactly(650, 651, 154, 152);
  }

  @Test
  void refusesAPairWithNeitherChineseNorEnglish() {
    assertThat(start("fr", "de").at("/response_meta/status_code").asInt()).isEqualTo(45000001);
  }

  @Test
  void refusesAudioBeforeTheSessionHasStarted() {
    send(200, Json.of("source_audio", Json.of("binary_data", new byte[640])));
    assertThat(doubao.awaitViolation()).contains("before SessionStarted");
  }

  private List<JsonNode> translate(String from, String to) {
    assertThat(start(from, to).path("event").asInt()).isEqualTo(150);
    send(200, Json.of("source_audio", Json.of("binary_data", Tones.pcm(1, 16_000, 100))));
    send(102, Json.of());
    return client.until(
        bytes -> Proto.decode("Response", bytes), event -> event.path("event").asInt() == 152);
  }

  private JsonNode start(String from, String to) {
    ObjectNode start = Json.of();
    start.set("source_audio", Json.of("format", "wav", "rate", 16_000, "bits", 16, "channel", 1));
    start.set("target_audio", Json.of("format", "pcm", "rate", 24_000));
    start.set("request", Json.of("mode", "s2s", "source_language", from, "target_language", to));
    send(100, start);
    return Proto.decode("Response", client.next());
  }

  private void send(int event, ObjectNode fields) {
    fields.put("event", event).set("request_meta", Json.of("session_id", client.sessionId));
    client.send(Proto.encode("Request", fields));
  }
}
