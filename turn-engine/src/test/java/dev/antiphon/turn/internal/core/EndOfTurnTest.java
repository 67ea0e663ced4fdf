package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Recogniser.BATCH;
import static dev.antiphon.turn.internal.core.Recogniser.STREAMING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.turn.InputState;
import dev.antiphon.turn.TurnSnapshot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// When a turn that overlaps nothing is over.
class EndOfTurnTest {

  @WithEachRecogniser
  void aFinishedSentenceIsCommittedAtTheStop(Recogniser recogniser) {
    recogniser.plays(
        """
        show open request_final ask observed
        0-800 say what time is it
        > 96 open 1: speech
        > 1056 ask end of turn 'what time is it'
        > 1056 eot_model_result_observed: complete
        > 1056 request_final 1: complete
        > 1056 commit 1 'what time is it': complete
        > 1056 respond: committed
        """);
  }

  @WithEachRecogniser
  void theSnapshotFollowsTheRecords(Recogniser recogniser) {
    recogniser.plays(
        """
        show state
        0-800 say hello
        2000 speak 1 /Hi there.
        3000 start
        3100 withdrawn
        4000 ended 1
        > 96 state listen floor=user input=1.0 response=0
        streaming: > 800 state listen floor=user input=1.1 response=0
        batch: > 1056 state listen floor=user input=1.1 response=0
        > 1056 state speak floor=assistant input=0.0 response=0 awaiting final
        > 1056 commit 1 'hello': complete
        > 1056 respond: committed
        > 1056 state speak floor=assistant input=0.0 response=0
        > 1056 state speak floor=assistant input=0.0 response=1
        > 3000 state dual floor=assistant input=2.0 response=1
        > 3100 state speak floor=assistant input=0.0 response=1
        > 4000 state idle floor=user input=0.0 response=0
        """);
  }

  @WithEachRecogniser
  void speechThatResumesKeepsItsInput(Recogniser recogniser) {
    recogniser.plays(
        """
        model I want to = incomplete
        0-800 say I want to
        2500-5000 say book a table
        > 5256 commit 1 'I want to book a table': complete
        > 5256 respond: committed
        """);
  }

  @WithEachRecogniser
  void anUnfinishedSentenceWaitsFromTheStopNotFromTheText(Recogniser recogniser) {
    recogniser.plays(
        """
        recognition 700
        model I want to = incomplete 0.99 200
        0-800 say I want to
        > 4056 commit 1 'I want to': incomplete
        > 4056 respond: committed
        """);
  }

  @ParameterizedTest(name = "{0} {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      uncertain              | set uncertain_wait_ms 300       | 1356 | uncertain
      uncertain              | set uncertain_wait_ms 900       | 1956 | uncertain
      incomplete             | set incomplete_wait_ms 1000     | 2056 | incomplete
      complete 0.79          | set uncertain_wait_ms 300       | 1356 | uncertain
      complete 0.8           | set uncertain_wait_ms 300       | 1056 | complete
      incomplete 0.79        | set uncertain_wait_ms 300       | 1356 | uncertain
      complete 0.6           | set end_of_turn_confidence 0.5  | 1056 | complete
      incomplete 0.9 0 500   | set incomplete_wait_ms 3000     | 1556 | incomplete
      incomplete 0.9 0 9000  | set incomplete_wait_ms 3000     | 4056 | incomplete
      incomplete             | set longest_pause_ms 2000       | 2800 | incomplete
      incomplete             | set longest_pause_ms 8000       | 8800 | incomplete
      throws                 | show observed                   | 1356 | classifier_failed
      complete 0.99 60000    | show observed                   | 6056 | classifier_failed
      """)
  void eachResultHasItsWait(String answer, String tuning, int millis, String reason) {
    for (Recogniser recogniser : Recogniser.values()) {
      recogniser.plays(
          """
          model so = %s
          %s
          0-800 say so
          > %d commit 1 'so': %s
          > %3$d respond: committed
          """
              .formatted(answer, tuning, millis, reason));
    }
  }

  @WithEachRecogniser
  void aLateAnswerAboutOlderTextCountsForNothing(Recogniser recogniser) {
    recogniser.plays(
        """
        show ask
        model book a table = complete 0.99 1500
        model book a table for = incomplete 0.99 800
        0-800 say book a table
        1200-1800 say for
        > 1056 ask end of turn 'book a table'
        streaming: > 1800 withdraw question 1
        batch: > 2056 withdraw question 1
        > 2056 ask end of turn 'book a table for'
        > 5056 commit 1 'book a table for': incomplete
        > 5056 respond: committed
        """);
  }

  @WithEachRecogniser
  void aResultWaitsForSpeechToStopAgain(Recogniser recogniser) {
    recogniser.plays(
        """
        model hello = complete 0.99 400
        0-800 say hello
        1200-2000 say
        > 2256 commit 1 'hello': complete
        > 2256 respond: committed
        """);
  }

  @Test
  void partialsAreNotJudgedAndAHintAloneIsNoStop() {
    STREAMING.plays(
        """
        show ask
        96 start
        300 text what
        600 text what time
        900 hint what time is it
        3000 stop
        > 900 ask end of turn 'what time is it'
        > 3000 commit 1 'what time is it': complete
        > 3000 respond: committed
        """);
  }

  @WithEachRecogniser
  void anAnswerThatTheDetectorMissedIsTaken(Recogniser recogniser) {
    recogniser.plays(
        """
        show open
        0 speak 1 /Do you have a booking?
        1500 ended 1
        2000 hint no
        > 2000 open 1: text
        > 3000 commit 1 'no': complete
        > 3000 respond: committed
        """);
  }

  @WithEachRecogniser
  void theFinalIsCommittedOnceAndNeverAPartial(Recogniser recogniser) {
    recogniser.plays(
        """
        manual request_final
        0-800 say recognise peach
        900 final 1 not asked for
        1200 final 1 Recognise speech.
        1300 final 1 Recognise speech.
        > 1200 commit 1 'Recognise speech.': complete
        > 1200 respond: committed
        """);
  }

  @WithEachRecogniser
  void speechDuringAFinalIsTheNextInputAndOneAnswerFollowsBoth(Recogniser recogniser) {
    recogniser.plays(
        """
        manual request_final
        show ask
        0-800 say book a table
        1100-1600 say for six
        2000 final 1 Book a table.
        2100 final 1 Book a table.
        2200 final 2 For six.
        > 1056 ask end of turn 'book a table'
        > 1856 ask end of turn 'book a table for six'
        > 2000 commit 1 'Book a table.': complete
        > 2200 commit 2 'For six.' after 1: complete
        > 2200 respond: committed
        """);
  }

  @WithEachRecogniser
  void finalsOutOfOrderAreCommittedInOrder(Recogniser recogniser) {
    recogniser.plays(
        """
        manual request_final
        0-800 say one
        1100-1600 say two
        2000 final 2 two
        2200 final 1 one
        > 2200 commit 1 'one': complete
        > 2200 commit 2 'two' after 1: complete
        > 2200 respond: committed
        """);
  }

  @WithEachRecogniser
  void aLongGapInAFileSentAtOnceDividesItsTurns(Recogniser recogniser) {
    recogniser.plays(
        """
        manual request_final
        show open request_final
        0 start 0
        5 stop 2000
        10 start 3500
        15 stop 4000
        20 start 9000
        25 stop 10000
        300 final 1 I want to book a table
        400 hint and a taxi
        500 final 2 and a taxi
        > 0 open 1: speech
        > 20 request_final 1: audio_gap
        > 20 open 2: speech
        > 300 commit 1 'I want to book a table': audio_gap
        > 400 request_final 2: complete
        > 500 commit 2 'and a taxi' after 1: complete
        > 500 respond: committed
        """);
  }

  @Test
  void aVeryLongInputIsDividedAtAPause() {
    BATCH.plays(
        """
        manual request_final
        0 start 0
        5 stop 61000
        10 start 61400
        15 stop 62000
        300 final 1 a long story
        400 hint the end
        500 final 2 the end
        > 300 commit 1 'a long story': long_input
        > 500 commit 2 'the end' after 1: complete
        > 500 respond: committed
        """);
  }

  @WithEachRecogniser
  void aClientThatStartsItsOwnResponsesGetsNone(Recogniser recogniser) {
    recogniser.plays(
        """
        set creates_responses 0
        0-800 say one
        5000-5800 say two
        > 1056 commit 1 'one': complete
        > 6056 commit 2 'two': complete
        """);
  }

  @WithEachRecogniser
  void aClassifierIsShownWhatWasMeasured(Recogniser recogniser) {
    Timeline timeline =
        new Timeline(
                recogniser,
                """
        model call = incomplete
        0-300 say call
        1000-1500 say home
        > 1756 commit 1 'call home': complete
        > 1756 respond: committed
        """)
            .check();

    assertThat(timeline.questions.getLast().state())
        .isEqualTo(
            new InputState(
                2,
                InputState.Boundary.SENTENCE_END,
                TurnSnapshot.State.LISTEN,
                false,
                800,
                256,
                1500));
  }
}
