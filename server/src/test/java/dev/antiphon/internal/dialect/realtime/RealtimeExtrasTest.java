package dev.antiphon.internal.dialect.realtime;

import static dev.antiphon.internal.dialect.realtime.LiveServer.RATE;
import static dev.antiphon.internal.dialect.realtime.LiveServer.turn;
import static dev.antiphon.internal.dialect.realtime.LiveServer.words;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.TestCalls;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RealtimeExtrasTest {
  @AutoClose private final LiveServer server = new LiveServer();

  @ParameterizedTest
  @ValueSource(ints = {8_000, 11_025, 44_100, 48_000})
  void pcmTravelsAsBinaryAtOtherRates(int rate) {
    try (var client = connect("{'type':'audio/pcm','rate':" + rate + "}")) {
      client.sendBinary(turn(rate));
      JsonNode response = client.awaitResponse();
      assertThat(words(response)).isEqualTo("You said: hello");
      int samples = client.audio(response.at("/output/0/id").asText()).length / 2;
      assertThat(samples * 1_000.0 / rate).isBetween(299.0, 321.0);
    }
  }

  @Test
  void opusTravelsAPacketAFrameAndACorruptOneIsSkipped() {
    server.stages.synthesizer = TestCalls.speaking(600);
    try (var client = connect("{'type':'audio/opus'}")) {
      client.send("response.create");
      List<byte[]> tone = client.packets(client.awaitResponse().at("/output/0/id").asText());
      assertThat(tone).hasSizeBetween(30, 32);

      client.update("'audio':{'input':{'turn_detection':null,'transcription':{}}}");
      client.sendBinary(new byte[] {(byte) 0xFF, (byte) 0xFF, 1});
      assertThat(client.awaitError().get("code").asText()).isEqualTo("invalid_audio");
      tone.forEach(client::sendBinary);
      client.send("input_audio_buffer.commit");
      JsonNode heard = client.await("conversation.item.input_audio_transcription.completed");
      assertThat(heard.at("/usage/seconds").asDouble()).isBetween(0.59, 0.65);
    }
  }

  @Test
  void aBargeInClearsPlaybackAndIsExplained() {
    server.stages.synthesizer = TestCalls.speaking(60_000);
    try (var client = RealtimeTestClient.connectWithExtras(server.port())) {
      client.send("response.create");
      client.awaitAudio(client.await("response.content_part.added").get("item_id").asText(), 1);
      client.sendBinary(turn(RATE));
      client.await("antiphon.playback.cleared");
      client.await("response.created");
      client.roundTrip();

      assertThat(client.events("antiphon.decision"))
          .map(event -> event.get("action").asText())
          .contains("open", "yield", "commit", "respond");
      assertThat(client.events("antiphon.floor"))
          .map(event -> event.get("state").asText())
          .containsSubsequence("speak", "listen", "speak");
    }
  }

  @Test
  void aPlaybackReportBoundsWhatWasHeard() {
    server.stages.agent((_, reply) -> reply.say("This is a sentence. ".repeat(200)));
    try (var client = RealtimeTestClient.connectWithExtras(server.port())) {
      client.send("response.create");
      String item = client.await("response.content_part.added").get("item_id").asText();
      client.awaitAudio(item, 1_500 * LiveServer.BYTES_PER_MILLI);
      client.send("antiphon.playback.report", "'item_id':'" + item + "','played_ms':310");
      client.send("response.cancel");
      assertThat(words(client.awaitResponse())).isEqualTo("This is a sentence.");
    }
  }

  private RealtimeTestClient connect(String format) {
    var client = RealtimeTestClient.connectWithExtras(server.port());
    client.update("'audio':{'input':{'format':" + format + "},'output':{'format':" + format + "}}");
    return client;
  }
}
