package dev.antiphon.providers.internal.classify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.testing.ClassifierSimulator;
import dev.antiphon.providers.testing.ClassifierSimulator.Script;
import dev.antiphon.providers.testing.ClassifierSimulator.Service;
import dev.antiphon.providers.testing.OpenAiSimulator.Refusal;
import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.InterruptionClassifier.Label;
import dev.antiphon.turn.InterruptionClassifier.Verdict;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/// What comes back, good and bad.
class AnswersTest {

  private static void bothFailOnce(ClassifierFixture asking, Script script, String... words) {
    int before = asking.simulator.onRequest(script).requests().size();
    assertThatThrownBy(asking::endOfTurn)
        .isInstanceOf(StreamException.class)
        .hasMessageContainingAll(words);
    assertThatThrownBy(asking::interruption)
        .isInstanceOf(StreamException.class)
        .hasMessageContainingAll(words);
    assertThat(asking.simulator.requests()).hasSize(before + 2);
  }

  @ParameterizedTest
  @EnumSource
  void everyLabelComesWithItsConfidenceAndSource(Service service) throws Exception {
    String source = service.provider() + ":" + service.defaultModel;
    try (var asking = new ClassifierFixture(service)) {
      for (Status status : Status.values()) {
        asking.simulator.onRequest((_, reply) -> reply.choose(Rubric.wireName(status), 0.61));
        assertThat(asking.endOfTurn()).isEqualTo(new Result(status, 0.61, 0, source));
      }
      for (Label label : Label.values()) {
        asking.simulator.onRequest((_, reply) -> reply.choose(Rubric.wireName(label), 1));
        assertThat(asking.interruption()).isEqualTo(new Verdict(label, 1, source));
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFailureNamesItsCauseAndIsNeverRetried(Service service) {
    try (var asking = new ClassifierFixture(service)) {
      for (int status : new int[] {429, 500, 529}) {
        Script refuse =
            (_, _) -> {
              throw new Refusal(status, "busy", "Slow\ndown");
            };
        bothFailOnce(asking, refuse, service.provider(), "HTTP " + status + " (busy): Slow down");
      }
      bothFailOnce(asking, (_, reply) -> reply.raw().drop(), "lost its connection");
      bothFailOnce(asking, (_, reply) -> reply.raw().begin(307, ""), "HTTP 307");
      bothFailOnce(asking, (_, reply) -> reply.json("<html>"), "other than a JSON object: <html>");
      bothFailOnce(asking, (_, reply) -> reply.json("[".repeat(50_000)), "other than a JSON");
      bothFailOnce(asking, (_, reply) -> reply.json("{}"), "sent no ");
      bothFailOnce(asking, (_, reply) -> reply.json("{\"error\":\"Full\"}"), "HTTP 200: Full");
      bothFailOnce(asking, (_, reply) -> reply.json(" ".repeat(2 << 20)), "more than 1 MiB");
      bothFailOnce(asking, (_, reply) -> reply.choose("maybe", 0.9), "unknown label", "maybe");
      for (double confidence : new double[] {-0.1, 1.1, 95, Double.NaN}) {
        bothFailOnce(asking, (_, reply) -> reply.choose("uncertain", confidence), "no confidence");
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void theOtherQuestionsLabelIsUnknown(Service service) {
    try (var asking = new ClassifierFixture(service)) {
      Script crossed = (asked, out) -> out.choose(asked.isInterruption() ? "complete" : "stop", 1);
      bothFailOnce(asking, crossed, "unknown label");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aKeyIsNeverQuoted(Service service) {
    try (var asking = new ClassifierFixture(service)) {
      URI url = URI.create(asking.simulator.baseUrl() + "?token=in-the-query");
      RemoteModel model = ClassifierFixture.model(service, url, "sk-wrong");
      assertThatThrownBy(
              () ->
                  asking
                      .classifiers
                      .endOfTurn(model, ClassifierFixture.PATIENT)
                      .classify(ClassifierFixture.TURN))
          .hasMessageContainingAll("HTTP 401", "Bearer [key]")
          .hasMessageNotContainingAny("sk-wrong", "in-the-query")
          .hasNoCause();
      bothFailOnce(asking, (_, reply) -> reply.choose(ClassifierSimulator.KEY, 1), "[key]");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"detail":"Not Found"}                            | 400: Not Found
          {"detail":{"error_type":"max_tokens_exceeded"}}   | (max_tokens_exceeded)
          {"detail":[{"loc":["body"],"msg":"Required"}]}    | Required
          {"code":"Throttling","message":"Too many"}        | (Throttling): Too many
          Bad gateway                                       | 400: Bad gateway
          """)
  void anErrorOfAnyShapeIsExplained(String body, String words) {
    try (var asking = new ClassifierFixture(Service.BAILIAN)) {
      bothFailOnce(asking, (_, reply) -> reply.raw().begin(400, "").write(body), words);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | {"uncertain":0.01,"complete":0.94,"incomplete":0.03}
          false | {"uncertain":0.01,"complete":0.90,"incomplete":0.03}
          false | {"complete":0.97,"incomplete":0.03}
          false | {"complete":1,"incomplete":0,"uncertain":0,"other":0}
          false | {"complete":1.2,"incomplete":-0.2,"uncertain":0}
          false | {"complete":"1","incomplete":0,"uncertain":0}
          false | null
          """)
  void probabilitiesMustFitTheLabels(boolean valid, String probabilities) throws Exception {
    try (var asking = new ClassifierFixture(Service.JEV)) {
      asking.simulator.onRequest(
          (_, reply) -> {
            ObjectNode body = reply.decision("complete", 0.7).put("model", "jev-1.14.0");
            body.withObject("/answers/decision").set("probabilities", Json.parse(probabilities));
            reply.json(body);
          });
      if (valid) {
        assertThat(asking.endOfTurn())
            .isEqualTo(new Result(Status.COMPLETE, 0.7, 0, "jev:jev-1.14.0"));
      } else {
        assertThatThrownBy(asking::endOfTurn).hasMessageContaining("probabilities that do not fit");
      }
    }
  }

  @Test
  void aDecisionMustNameItsModel() {
    try (var asking = new ClassifierFixture(Service.JEV)) {
      Script nameless = (_, reply) -> reply.json(reply.decision("uncertain", 1).put("model", ""));
      bothFailOnce(asking, nameless, "no decision");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"QWEN_TURBO", "LLM"})
  void aWrittenAnswerMustBeBareJson(Service service) {
    String good = "{\"status\":\"uncertain\",\"confidence\":1}";
    try (var asking = new ClassifierFixture(service)) {
      for (String text :
          List.of(
              "",
              "```json\n" + good + "\n```",
              "Sure: " + good,
              good + " I think.",
              "{\"confidence\":1,\"confidence\":0}")) {
        bothFailOnce(asking, (_, reply) -> reply.write(text), "not a JSON object");
      }
      for (String number : List.of("\"0.9\"", "true", "null", "1e999")) {
        bothFailOnce(asking, (_, reply) -> reply.write(good.replace("1", number)), "no confidence");
      }
      bothFailOnce(asking, (_, reply) -> reply.write(good, "length"), "token limit");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"QWEN_TURBO", "LLM"})
  void aStatusIsReadLooselyAndALabelExactly(Service service) throws Exception {
    try (var asking = new ClassifierFixture(service)) {
      write(asking, "{'status':' Incomplete ','confidence':0.9,'wait_ms':800,'why':'去'}");
      assertThat(asking.endOfTurn())
          .returns(Status.INCOMPLETE, Result::status)
          .returns(800L, Result::waitMillis);
      for (String wait : List.of("-1", "'800'")) {
        write(asking, "{'status':'incomplete','confidence':0.9,'wait_ms':" + wait + "}");
        assertThatThrownBy(asking::endOfTurn).hasMessageContaining("a wait that is not");
      }
      write(asking, "{'label':'Stop','confidence':0.9}");
      assertThatThrownBy(asking::interruption).hasMessageContaining("unknown label");
      write(asking, "{'label':'stop','confidence':0.9,'why':'said so'}");
      assertThatThrownBy(asking::interruption).hasMessageContaining("more than a label");
    }
  }

  private static void write(ClassifierFixture asking, String text) {
    asking.simulator.onRequest((_, reply) -> reply.write(text.replace('\'', '"')));
  }

  @Test
  void aStreamMayComeByteByByteAndStayOpenAfterItsEnd() throws Exception {
    String stream =
        """
        : ping\r
        event: message\r
        data: {"choices":[]}\r
        \r
        data:{"choices":[{"delta":{"content":"{\\"status\\":\\"complete\\",\\"注\\":1,"}}]}\r
        data: {"choices":[{"delta":{"content":"\\"confidence\\":0.9}"}}]}\r
        data: [DONE]\r
        """;
    try (var asking = new ClassifierFixture(Service.LLM)) {
      asking.simulator.onRequest(
          (_, reply) ->
              reply
                  .raw()
                  .begin(200, "text/event-stream")
                  .trickle(stream.getBytes(StandardCharsets.UTF_8))
                  .repeatUntilDropped(": ping\n"));
      assertThat(asking.endOfTurn().status()).isEqualTo(Status.COMPLETE);
    }
  }
}
