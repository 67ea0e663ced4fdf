package dev.antiphon.turn;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlainTurnManagerTest {

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          silence ends a turn          | start, stop, final 1 hi | open 1, request_final 1, commit 1 hi, respond
          a cough starts nothing       | start, stop, final 1 | open 1, request_final 1, discard 1
          nor does its label           | start, stop, final 1 [Music] | open 1, request_final 1, discard 1
          nor words it could not hold  | start, stop 400, final 1 Subtitles_by_the_Amara.org_community | open 1, request_final 1, discard 1
          a label is not committed     | start, stop 400, final 1 *cough*hi | open 1, request_final 1, commit 1 hi, respond
          nor does failed recognition  | start, stop, failed 1 | open 1, request_final 1, discard 1
          a repeated final counts once | start, stop, final 1 hi, final 1 hi | open 1, request_final 1, commit 1 hi, respond
          a final not asked for        | start, final 1 hi | open 1
          speech interrupts            | response 7, playing 7, start | open 1, yield 7
          but not a finished response  | response 7, ended 7, start | open 1
          an old end closes no new one | response 7, response 8, ended 7, start | open 1, yield 8
          one answer follows two parts | start, stop, start, final 1 a, stop, final 2 b | open 1, request_final 1, open 2, commit 1 a, request_final 2, commit 2 b, respond
          a cough before first audio   | start, stop, final 1 a, response 7, start, yielded 7, stop, final 2 | open 1, request_final 1, commit 1 a, respond, open 2, yield 7, request_final 2, discard 2, respond
          or a typed turn's            | response 7, start, yielded 7, stop, final 1 | open 1, yield 7, request_final 1, discard 1, respond
          a cough after it             | start, stop, final 1 a, response 7, playing 7, start, yielded 7, stop, final 2 | open 1, request_final 1, commit 1 a, respond, open 2, yield 7, request_final 2, discard 2
          the client takes over        | start, stop, withdrawn, final 1 a | open 1, request_final 1
          """)
  void takesTurns(String story, String heard, String decided) {
    assertThat(replay(new TurnContext() {}, heard)).isEqualTo(decided);
  }

  @Test
  void leavesResponsesToAClientThatAsks() {
    var handsOff =
        new TurnContext() {
          @Override
          public boolean createsResponses() {
            return false;
          }

          @Override
          public boolean interruptsResponses() {
            return false;
          }
        };
    assertThat(replay(handsOff, "response 7, start, stop, final 1 hi"))
        .isEqualTo("open 1, request_final 1, commit 1 hi");
  }

  @Test
  void managersOfOneProviderShareNothing() {
    TurnManagerProvider provider = TurnManagerProvider.plain();
    TurnManager first = provider.open(new TurnContext() {});
    TurnManager second = provider.open(new TurnContext() {});
    first.send(event("response 7"), 0, _ -> {});
    assertThat(first.snapshot().state()).isEqualTo(TurnSnapshot.State.SPEAK);
    first.send(event("start"), 0, _ -> {});
    assertThat(first.snapshot().state()).isEqualTo(TurnSnapshot.State.DUAL);
    assertThat(second.snapshot().state()).isEqualTo(TurnSnapshot.State.IDLE);
  }

  private static String replay(TurnContext context, String heard) {
    var decided = new ArrayList<String>();
    try (TurnManager manager = TurnManagerProvider.plain().open(context)) {
      for (String step : heard.split(", ", -1)) {
        manager.send(event(step), 0, decision -> decided.add(describe(decision)));
      }
    }
    return String.join(", ", decided);
  }

  private static TurnEvent event(String step) {
    String[] words = step.split(" ", -1);
    long id = words.length > 1 ? Long.parseLong(words[1]) : 0;
    return switch (words[0]) {
      case "start" -> new TurnEvent.SpeechStarted(0, 96);
      case "stop" -> new TurnEvent.SpeechStopped(id * 16, 500);
      case "final" -> new TurnEvent.FinalTranscript(id, words.length > 2 ? words[2] : "");
      case "failed" -> new TurnEvent.TranscriptFailed(id);
      case "withdrawn" -> new TurnEvent.InputsWithdrawn();
      case "response" -> new TurnEvent.ResponseStarted(id);
      case "playing" -> new TurnEvent.PlaybackProgress(id, "", "Hello.");
      case "ended" -> new TurnEvent.ResponseEnded(id);
      case "yielded" -> new TurnEvent.ResponseYielded(id);
      default -> throw new IllegalArgumentException(step);
    };
  }

  private static String describe(TurnDecision decision) {
    return decision.action()
        + switch (decision) {
          case TurnDecision.OpenInput open -> " " + open.inputId();
          case TurnDecision.RequestFinal request -> " " + request.inputId();
          case TurnDecision.Commit commit -> " " + commit.inputId() + " " + commit.text();
          case TurnDecision.Discard discard -> " " + discard.inputId();
          case TurnDecision.Yield stop -> " " + stop.responseId();
          default -> "";
        };
  }
}
