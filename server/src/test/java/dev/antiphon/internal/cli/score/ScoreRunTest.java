package dev.antiphon.internal.cli.score;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.InterruptionClassifier.Label;
import dev.antiphon.turn.InterruptionClassifier.Verdict;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnSnapshot;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScoreRunTest {
  private static final String CASES =
      """
      {"id":"a","text":"hello","label":"complete","history":[{"role":"assistant","content":"Hi."}]}
      {"id":"b","task":"completeness","transcript":"I want\\nto","label":"incomplete"}
      {"id":"c","task":"completeness","transcript":"well","label":"review"}
      {"id":"d","task":"interruption","transcript":"mm-hmm","label":"backchannel"}
      {"id":"e","task":"interruption","transcript":"yes","label":"interrupt","assistant_playback":"Ready?","speech_ms":300}
      {"id":"f","task":"interruption","transcript":"stop","label":"stop"}
      {"id":"g","task":"interruption","transcript":"stop","label":"stop","boundary":"partial"}
      {"id":"h","task":"interruption","transcript":"dinner is ready","label":"ignore"}
      """;

  @TempDir Path folder;
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final List<EndOfTurnClassifier.Request> endOfTurnRequests = new ArrayList<>();
  private final List<InterruptionClassifier.Request> interruptionRequests = new ArrayList<>();
  private double threshold = 0.8;

  private EndOfTurnClassifier endOfTurn =
      request -> {
        endOfTurnRequests.add(request);
        return new Result(Status.COMPLETE, 0.8, 0, "scripted");
      };

  private int score(Path file, boolean json) throws InterruptedException {
    InterruptionClassifier interruption =
        request -> {
          interruptionRequests.add(request);
          return new Verdict(Label.INTERRUPT, 0.8, "scripted");
        };
    return new ScoreRun(new Predictor(endOfTurn, interruption, threshold, threshold))
        .run(file, json, new PrintWriter(out), new PrintWriter(err));
  }

  private int score(String content, boolean json) throws Exception {
    return score(Files.writeString(folder.resolve("cases.jsonl"), content), json);
  }

  private String predictions() throws IOException {
    var predictions = new ArrayList<String>();
    for (String line : out.toString().lines().toList()) {
      JsonNode json = new ObjectMapper().readTree(line);
      predictions.add(json.get("id").asText() + "=" + json.get("predicted").asText());
    }
    return String.join(" ", predictions);
  }

  @Test
  void theReportGivesAccuracyLatencyMissesAndWhatWasLeftOut() throws Exception {
    assertThat(score(CASES, false)).isZero();
    assertThat(out.toString().replaceAll(" +", " "))
        .containsSubsequence(
            "completeness 50.0% 1 of 2",
            " complete 100.0% 1 of 1",
            " incomplete 0.0% 0 of 1",
            " review 1 left out: c",
            " latency p50 ",
            "interruption 75.0% 3 of 4",
            " stop 50.0% 1 of 2",
            " ignore 1 left out: h",
            "b: expected incomplete, got complete: I want to",
            "g: expected stop, got interrupt: stop")
        .doesNotContain("c: expected", "h: expected");
    assertThat(err.toString()).isEmpty();
  }

  @Test
  void jsonHasEveryCaseWhateverTheFileWasSavedWith() throws Exception {
    assertThat(score("\uFEFF" + CASES.replace("\n", "\r\n \r\n"), true)).isZero();
    assertThat(predictions())
        .isEqualTo(
            "a=complete b=complete c=complete d=backchannel e=interrupt f=stop g=interrupt h=interrupt");
  }

  @Test
  void anExactRuleSavesTheModelCallAndNoCaseIsAskedTwice() throws Exception {
    score(CASES, true);
    assertThat(interruptionRequests)
        .extracting(InterruptionClassifier.Request::transcript)
        .containsExactly("yes", "stop", "dinner is ready");
    assertThat(interruptionRequests.getFirst().assistantText()).isEqualTo("Ready?");
    assertThat(interruptionRequests.getFirst().state().speechMillis()).isEqualTo(300);
    assertThat(endOfTurnRequests).hasSize(3);
    assertThat(endOfTurnRequests.getFirst().history())
        .containsExactly(new TurnContext.Line(TurnSnapshot.Floor.ASSISTANT, "Hi.", false));
  }

  @Test
  void anAnswerUnderTheThresholdIsUncertain() throws Exception {
    threshold = 0.81;
    score(CASES, true);
    assertThat(predictions()).startsWith("a=uncertain").contains("d=backchannel e=uncertain");
  }

  @Test
  void aFailureIsAMissAndIsReported() throws Exception {
    endOfTurn =
        _ -> {
          throw new IOException("status 429");
        };
    assertThat(score("{\"id\":\"a\",\"text\":\"hm\",\"label\":\"uncertain\"}", false)).isEqualTo(1);
    assertThat(out.toString()).contains("0 of 1", "a: expected uncertain, got an error");
    assertThat(err.toString()).contains("a: the classifier failed: status 429");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"text":"hi"                                       | line 3 is not JSON
          {"text":"hi","label":"complete"} {}                | line 3 is not JSON
          ["hi"]                                             | line 3: a case must be a JSON object
          {"label":"complete"}                               | line 3: "transcript" or "text" must hold
          {"text":7,"label":"complete"}                      | line 3: "text" must be a string
          {"text":"hi","label":"stop"}                       | line 3: "label" must be one of complete,
          {"text":"hi","label":"stop","task":"x"}            | line 3: "task" must be one of
          {"text":"hi","label":"complete","history":"x"}     | line 3: "history" must be an array
          {"text":"hi","label":"complete","history":[{}]}    | line 3: "role" must be one of
          {"text":"hi","label":"complete","speech_ms":"a"}   | line 3: "speech_ms" must be a number
          """)
  void aBadLineIsNamedBeforeAnythingIsAsked(String line, String message) throws Exception {
    assertThat(score("{\"text\":\"hi\",\"label\":\"complete\"}\n\n" + line, true)).isEqualTo(2);
    assertThat(err.toString()).contains("cases.jsonl", message);
    assertThat(out.toString()).isEmpty();
    assertThat(endOfTurnRequests).isEmpty();
  }

  @Test
  void anUnusableFileIsRefusedWithItsCause() throws Exception {
    assertThat(score(folder.resolve("absent"), false)).isEqualTo(2);
    assertThat(score("\n", false)).isEqualTo(2);
    assertThat(score(" ".repeat(CaseFile.MAX_BYTES + 1), false)).isEqualTo(2);
    assertThat(score(Files.write(folder.resolve("utf16"), new byte[] {-1, -2}), false))
        .isEqualTo(2);
    assertThat(err.toString())
        .containsSubsequence("no such file", "no cases", "larger than 16 MiB", "not UTF-8");
  }
}
