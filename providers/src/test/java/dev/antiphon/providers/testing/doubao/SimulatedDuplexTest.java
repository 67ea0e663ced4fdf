package dev.antiphon.providers.testing.doubao;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SimulatedDuplexTest {
  private static final String CREATE =
      """
      {"type":"session.create","session":{"id":"d1","model":"1.2.6.1",
       "audio":{"input":{"format":{"type":"pcm","rate":16000}},
        "output":{"format":{"type":"ogg_opus","rate":24000},"voice":"zh_female_vv_jupiter_bigtts"}},
       "tools":[{"type":"function","name":"clock","parameters":{"type":"object"}}]}}
      """;
  private static final String RESULT =
      """
      {"type":"conversation.item.create",
       "items":[{"call_id":"call1","role":"tool","content":[{"type":"input_text","text":"9"}]}]}
      """;

  @AutoClose private final DoubaoSimulator doubao = new DoubaoSimulator().anyPace();
  private final RawClient client = new RawClient(doubao, Service.DUPLEX);

  @Test
  void dropsAMisshapenToolResultAndAnswersAProperOne() {
    var calls = List.of(new Answer.Call("clock", "{}"));
    doubao.reply(
        _ -> Answer.calling(calls, results -> Answer.of("It is " + results.getFirst(), 100)));
    ask();
    until("response.function_call_arguments.done");
    client.send(RESULT.replace("input_text", "text"));
    client.send(RESULT);
    speak(Tones.SILENCE, 1);

    assertThat(until("response.output_text.done").getLast().path("text").asText())
        .isEqualTo("It is 9");
    assertThat(doubao.violations()).singleElement().asString().contains("items[].content[].type");
  }

  @Test
  void audioKeepsComingAfterACancel() {
    doubao.reply(_ -> Answer.of("Well", 2000).heldAt(0));
    ask();
    until("response.output_text.done");
    client.send("{\"type\":\"response.cancel\"}");
    assertThat(
            until("response.canceled").stream()
                .map(event -> event.path("type").asText())
                .distinct())
        .containsExactly("response.output_audio.delta", "response.done", "response.canceled");
    client.send("{\"type\":\"session.close\"}");
    until("session.closed");
    assertThat(doubao.duplex(0).isFinished()).isTrue();
    assertThat(doubao.violations()).isEmpty();
  }

  @Test
  void refusesAnEventBorrowedFromOpenAi() {
    client.send(CREATE);
    client.send("{\"type\":\"response.create\"}");
    JsonNode error = until("error").getLast().path("error");
    assertThat(error.path("code").textValue()).isEqualTo("45000000");
    assertThat(error.path("message").asText()).isEqualTo("unknown event name:response.create");
  }

  @Test
  void blamesAClientThatSendsNoKeepAlive() {
    doubao.idleLimit(Service.DUPLEX, Duration.ofMillis(1));
    client.send(CREATE);
    assertThat(doubao.awaitViolation()).contains("52000033");
  }

  private void ask() {
    client.send(CREATE);
    assertThat(until("session.created").getLast().at("/session/id").asText()).isEqualTo("d1");
    speak(3, 5);
    speak(Tones.SILENCE, 25);
  }

  private void speak(int tone, int packets) {
    for (int i = 0; i < packets; i++) {
      client.send(
          Json.of("type", "input_audio_buffer.append", "audio", Tones.pcm(tone, 16_000, 20))
              .toString());
    }
  }

  private List<JsonNode> until(String type) {
    return client.until(Json::parse, event -> event.path("type").asText().equals(type));
  }
}
