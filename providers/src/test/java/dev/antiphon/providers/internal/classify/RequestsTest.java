package dev.antiphon.providers.internal.classify;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.testing.ClassifierSimulator;
import dev.antiphon.providers.testing.ClassifierSimulator.Service;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// What goes out. Bodies are compared whole, so a field that names the caller cannot slip in.
class RequestsTest {
  private static final String TURN =
      """
      "transcript":"帮我订一张去",
      "input_state":{"transcript_revision":3,"boundary":"final","dialogue_state":"listen",
        "speech_active":false,"silence_duration_ms":256,"audio_timestamp_us":1840000}
      """;
  private static final String OVERLAP =
      """
      "transcript":"No, Friday","assistant_playback":"Booked for Monday.","boundary":"sentence_end",
      "input_state":{"transcript_revision":1,"boundary":"final","dialogue_state":"dual",
        "speech_active":false,"silence_duration_ms":null,"audio_timestamp_us":null}
      """;
  private static final String MESSAGES =
      """
      [{"role":"user","content":"你好"},{"role":"assistant","content":"Where \\"to\\"?"}]
      """;
  private static final String MARKED_HISTORY =
      """
      ,"history":[{"role":"user","content":"你好","truncated":false},
        {"role":"assistant","content":"Where \\"to\\"?","truncated":true}]
      """;

  private static JsonNode object(String fields) {
    return Json.parse("{" + fields + "}");
  }

  private static JsonNode without(String field, JsonNode object) {
    return object.<ObjectNode>deepCopy().without(field);
  }

  @ParameterizedTest
  @EnumSource(names = {"JEV", "BAILIAN"})
  void systemOneIsShownTheStateAndOneQuestion(Service service) throws Exception {
    try (var asking = new ClassifierFixture(service)) {
      asking.endOfTurn();
      assertThat(asking.lastRequest().shown()).isEqualTo(object(TURN + MARKED_HISTORY));
      assertThat(asking.lastRequest().body().at("/questions/decision/criteria").fieldNames())
          .toIterable()
          .containsExactly("complete", "incomplete", "uncertain");

      asking.interruption();
      JsonNode state = asking.lastRequest().shown();
      assertThat(without("observation", state)).isEqualTo(object(OVERLAP + MARKED_HISTORY));
      assertThat(state.path("observation").asText()).contains("unknown");
      assertThat(asking.lastRequest().body().at("/questions/decision/criteria").fieldNames())
          .toIterable()
          .containsExactly("backchannel", "stop", "correction", "interrupt", "ignore", "uncertain");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"QWEN_TURBO", "LLM"})
  void aChatModelIsShownTheHistoryAndTheInput(Service service) throws Exception {
    try (var asking = new ClassifierFixture(service)) {
      asking.endOfTurn();
      List<JsonNode> messages = asking.lastRequest().body().path("messages").valueStream().toList();
      assertThat(messages.getFirst().path("content").asText()).contains("\"status\"", "incomplete");
      assertThat(messages.subList(1, messages.size() - 1))
          .containsExactlyElementsOf(Json.parse(MESSAGES));
      assertThat(asking.lastRequest().shown()).isEqualTo(object(TURN));
      assertThat(asking.lastRequest().text()).contains("帮我订一张去");

      asking.interruption();
      assertThat(asking.lastRequest().body().path("messages")).hasSize(2);
      assertThat(asking.lastRequest().shown())
          .isEqualTo(object(OVERLAP + ",\"history\":" + MESSAGES));
    }
  }

  @Test
  void qwenIsAskedInJsonModeWithoutThinking() throws Exception {
    try (var asking = new ClassifierFixture(Service.QWEN_TURBO)) {
      asking.endOfTurn();
      asking.interruption();
      assertThat(asking.simulator.requests())
          .extracting(request -> without("messages", request.body()))
          .containsOnly(
              object(
                  """
                  "model":"qwen-turbo","response_format":{"type":"json_object"},
                  "enable_thinking":false,"stream":false,"temperature":0,"max_tokens":64
                  """));
    }
  }

  @Test
  void anyOtherModelGetsOnlyCommonFields() throws Exception {
    try (var asking = new ClassifierFixture(Service.LLM)) {
      asking.endOfTurn();
      asking.interruption();
      assertThat(asking.simulator.requests())
          .extracting(request -> without("messages", request.body()))
          .containsExactly(
              object("\"model\":\"gpt-4o-mini\",\"stream\":true,\"max_tokens\":64"),
              object("\"model\":\"gpt-4o-mini\",\"stream\":true"));
    }
  }

  @Test
  void aModelWithNoKeyCanHaveItsThinkingOffAndExtraFields() throws Exception {
    try (var asking = new ClassifierFixture(Service.LLM)) {
      URI url = URI.create(asking.simulator.requireKey("").serve("m").baseUrl() + "//");
      var model = RemoteModel.llm(url, "", "m", true, "{\"max_tokens\":null,\"seed\":1}");
      asking
          .classifiers
          .endOfTurn(model, ClassifierFixture.PATIENT)
          .classify(ClassifierFixture.TURN);
      assertThat(without("messages", asking.lastRequest().body()))
          .isEqualTo(
              object(
                  """
                  "model":"m","stream":true,"thinking":{"type":"disabled"},"seed":1
                  """));
    }
  }

  @ParameterizedTest
  @EnumSource
  void noHeaderSaysWhoseCallItIs(Service service) throws Exception {
    try (var asking = new ClassifierFixture(service)) {
      asking.interruption();
      assertThat(asking.lastRequest().headers().keySet())
          .containsOnly("Host", "User-agent", "Content-type", "Content-length", "Authorization");
      assertThat(asking.lastRequest().text()).doesNotContain(ClassifierSimulator.KEY);
    }
  }
}
