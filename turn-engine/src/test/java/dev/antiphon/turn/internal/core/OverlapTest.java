package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Recogniser.BATCH;
import static dev.antiphon.turn.internal.core.Recogniser.STREAMING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// What speech over the assistant's voice leads to.
class OverlapTest {
  private static final String SPEAKING = "0 speak 1 It opens at nine./It closes at five.\n";

  @WithEachRecogniser
  void aBackchannelCostsUnderSixTenthsOfASecondAndNoModelCall(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        show ask observed
        recognition 100
        1000-1500 say mm-hmm
        > 1300 pause 1: overlap
        streaming: > 1500 resume 1: backchannel
        streaming: > 1756 discard 1: backchannel
        batch: > 1860 resume 1: backchannel
        batch: > 1860 discard 1: backchannel
        """);
  }

  @Test
  void aPauseLastsThroughTheGapBetweenABackchannelAndARequest() {
    BATCH.plays(
        SPEAKING
            + """
        recognition 50
        1000-1350 say Yeah,
        1750-2400 say but how much?
        > 1300 pause 1: overlap
        > 2706 yield 1: interrupt
        > 2706 commit 1 'Yeah, but how much?': interrupt
        > 2706 respond: committed
        """);
  }

  @Test
  void nothingPausesWhileThePartialIsABackchannel() {
    STREAMING.plays(
        SPEAKING
            + """
        1096 start
        1250 text yeah
        2000 stop
        > 2000 discard 1: backchannel
        """);
  }

  @Test
  void aPartialThatOnlyBeginsLikeABackchannelDoesNotDelayThePause() {
    STREAMING.plays(
        SPEAKING
            + """
        1096 start
        1250 text no
        1900 text no I said Tuesday
        2000 stop
        > 1300 pause 1: overlap
        > 2000 yield 1: interrupt
        > 2000 commit 1 'no I said Tuesday': interrupt
        > 2000 respond: committed
        """);
  }

  @Test
  void aBackchannelThatGoesOnIsARequest() {
    STREAMING.plays(
        SPEAKING
            + """
        1096 start
        1250 text yeah
        1700 text yeah but how much
        1900 stop
        > 1700 pause 1: overlap
        > 1900 yield 1: interrupt
        > 1900 commit 1 'yeah but how much': interrupt
        > 1900 respond: committed
        """);
  }

  @WithEachRecogniser
  void aRequestThatShowsOnlyInTheFinalIsNotLost(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        manual request_final
        set pause_delay_ms 5000
        1000-1500 say yeah
        1900 final 1 yeah but how much
        > 1900 yield 1: interrupt
        > 1900 commit 1 'yeah but how much': interrupt
        > 1900 respond: committed
        """);
  }

  @WithEachRecogniser
  void aBackchannelWhoseTextFollowsTheStopIsStable(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        1096 start
        1600 stop
        streaming: 1700 text uh huh
        batch: 1700 hint uh huh
        > 1300 pause 1: overlap
        streaming: > 1700 resume 1: backchannel
        streaming: > 1700 discard 1: backchannel
        batch: > 1860 resume 1: backchannel
        batch: > 1860 discard 1: backchannel
        """);
  }

  @WithEachRecogniser
  void aCoughPausesTheReplyAndLosesNothing(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        1000-1200 say
        > 1300 pause 1: overlap
        batch: > 1456 resume 1: no_text
        batch: > 1456 discard 1: no_text
        streaming: > 1850 resume 1: no_text
        streaming: > 2456 discard 1: no_text
        """);
  }

  @WithEachRecogniser
  void stopSilencesAndStartsNothingEvenWhenRepeated(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        show ask
        1000-1400 say stop
        2000-2400 say stop
        > 1300 pause 1: overlap
        > 1656 yield 1: stop
        > 1656 discard 1: stop
        > 2656 discard 2: stop
        """);
  }

  @Test
  void onlyAnUnambiguousStopCountsOnAPartial() {
    STREAMING.plays(
        SPEAKING
            + """
        1096 start
        1200 text 别说了
        1800 stop
        5000 speak 2 /好的。
        6096 start
        6200 text 停
        6900 text 停电了吗
        7000 stop
        > 1200 yield 1: stop
        > 1800 discard 1: stop
        > 6300 pause 2: overlap
        > 7000 yield 2: interrupt
        > 7000 commit 2 '停电了吗': interrupt
        > 7000 respond: committed
        """);
  }

  @WithEachRecogniser
  void aStopThatGrowsBecomesARequest(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        show ask
        model 别说了，查上海 = correction
        1096 start
        1200 text 别说了
        2000 stop
        2000 hint 别说了，查上海
        streaming: 1900 text 别说了，查上海
        > 1200 yield 1: stop
        > 2000 ask interruption '别说了，查上海'
        > 2000 commit 1 '别说了，查上海': correction
        > 2000 respond: committed
        """);
  }

  @WithEachRecogniser
  void aStopThatGrowsOnlyInTheFinalIsJudgedAgain(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        manual request_final
        1000-1400 say stop
        1800 final 1 Stop, what time is it?
        > 1300 pause 1: overlap
        > 1656 yield 1: stop
        > 1800 commit 1 'Stop, what time is it?': interrupt
        > 1800 respond: committed
        """);
  }

  @WithEachRecogniser
  void aStopThatShowsOnlyInTheFinalStartsNothing(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        manual request_final
        1000-1400 say top
        1800 final 1 Stop.
        > 1300 pause 1: overlap
        > 1656 yield 1: interrupt
        > 1800 discard 1: stop
        """);
  }

  @WithEachRecogniser
  void theFinalIsAskedForOnlyOnceTheRightResponseHasYielded(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        show request_final ask
        manual yield
        1000-1800 say no, Sunday
        2100 started 2
        2200 yielded 1
        2500 yielded 2
        > 1300 pause 1: overlap
        > 2056 ask interruption 'no, Sunday'
        > 2056 yield 1: interrupt
        > 2100 yield 2: interrupt
        > 2500 request_final 1: interrupt
        > 2500 commit 1 'no, Sunday': interrupt
        > 2500 respond: committed
        """);
  }

  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      standard | correction          | 1756 | correction
      standard | interrupt           | 1756 | interrupt
      standard | ignore              | 1756 | ignore
      standard | uncertain           | 1756 | uncertain
      standard | backchannel 0.94    | 1756 | uncertain
      standard | stop 0.79           | 1756 | uncertain
      standard | throws              | 1756 | classifier_failed
      standard | interrupt 0.9 60000 | 3756 | classifier_failed
      hold     | correction          | 1756 | correction
      """)
  void aRequestOrADoubtIsAdmitted(String policy, String verdict, int millis, String reason) {
    for (Recogniser recogniser : Recogniser.values()) {
      recogniser.plays(
          SPEAKING
              + """
          policy %s
          model the blue door = %s
          1000-1500 say the blue door
          > 1300 pause 1: overlap
          > %d yield 1: %s
          > %3$d commit 1 'the blue door': %4$s
          > %3$d respond: committed
          """
                  .formatted(policy, verdict, millis, reason));
    }
  }

  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      policy standard                | backchannel 0.95 | backchannel
      set backchannel_confidence 0.9 | backchannel 0.9  | backchannel
      policy hold                    | ignore           | ignore
      """)
  void theAssistantTalksOn(String tuning, String verdict, String reason) {
    for (Recogniser recogniser : Recogniser.values()) {
      boolean held = recogniser == BATCH && reason.equals("backchannel");
      recogniser.plays(
          SPEAKING
              + """
          %s
          show observed
          model leave him = %s
          1000-1500 say leave him
          > 1300 pause 1: overlap
          > 1756 interruption_model_result_observed: %s
          > %4$d resume 1: %3$s
          > %4$d discard 1: %3$s
          """
                  .formatted(tuning, verdict, reason, held ? 1860 : 1756));
    }
  }

  @Test
  void doubtOrABackchannelInMidSpeechStopsNothingAndIsJudgedAgain() {
    STREAMING.plays(
        SPEAKING
            + """
        show observed
        model leave him = backchannel
        1096 start
        1200 text leave him
        2000 stop
        > 1300 pause 1: overlap
        > 1520 interruption_model_result_observed: uncertain
        > 2000 interruption_model_result_observed: backchannel
        > 2000 resume 1: backchannel
        > 2000 discard 1: backchannel
        """);
  }

  @Test
  void textInFlightIsJudgedWhenItRestsOrGrowsByCodePoints() {
    STREAMING.plays(
        SPEAKING
            + """
        show ask
        model change 😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀 = interrupt 0.99 900
        1096 start
        1100 text change 😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀
        1200 text change 😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀
        1400 text change it
        3000 stop
        > 1200 ask interruption 'change 😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀'
        > 1300 pause 1: overlap
        > 1400 withdraw question 1
        > 1720 ask interruption 'change it'
        > 1720 yield 1: interrupt
        > 3000 commit 1 'change it': interrupt
        > 3000 respond: committed
        """);
  }

  @WithEachRecogniser
  void holdKeepsADoubtUntilPlaybackEnds(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        policy hold
        model the blue door = uncertain
        1000-1500 say the blue door
        3000-3400 say mm-hmm
        9000 ended 1
        > 1300 pause 1: overlap
        > 1756 resume 1: uncertain
        > 3300 pause 1: overlap
        streaming: > 3400 resume 1: backchannel
        batch: > 3860 resume 1: backchannel
        streaming: > 3656 discard 2: backchannel
        batch: > 3860 discard 2: backchannel
        > 9000 commit 1 'the blue door': uncertain
        > 9000 respond: committed
        """);
  }

  @WithEachRecogniser
  void aStopAfterAHeldInputStillStartsNothing(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        policy hold
        set pause_delay_ms 5000
        model the blue door = uncertain
        1000-1500 say the blue door
        3000-3400 say stop
        > 3656 yield 1: stop
        > 3656 commit 1 'the blue door': uncertain
        > 3656 discard 2: stop
        """);
  }

  @WithEachRecogniser
  void aPolicyOfOnesOwnChoosesWaitsAndDispositions(Recogniser recogniser) {
    var patient =
        new TurnPolicy() {
          @Override
          public long waitMillis(EndOfTurnClassifier.Result result, long configuredMillis) {
            return configuredMillis + 700;
          }

          @Override
          public Disposition dispose(InterruptionClassifier.Verdict verdict) {
            return new Disposition(false, Admission.NEVER);
          }
        };
    new Timeline(
            recogniser,
            """
        0-800 say read the terms
        2000 speak 1 /Clause one.
        3000-3400 say stop
        > 1756 commit 1 'read the terms': complete
        > 1756 respond: committed
        > 3300 pause 1: overlap
        > 3656 resume 1: stop
        > 3656 discard 2: stop
        """)
        .under(patient)
        .check();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Shall I book it?", "要订吗？"})
  void aShortAnswerToAQuestionIsNotSwallowed(String question) {
    for (Recogniser recogniser : Recogniser.values()) {
      recogniser.plays(
          """
          set pause_delay_ms 5000
          0 speak 1 %s/Take your time.
          1000-1200 say yeah
          > 1456 yield 1: interrupt
          > 1456 commit 1 'yeah': interrupt
          > 1456 respond: committed
          """
              .formatted(question));
    }
  }

  @WithEachRecogniser
  void anAnswerOverTheEndOfAQuestionLetsItFinish(Recogniser recogniser) {
    recogniser.plays(
        """
        set pause_delay_ms 5000
        0 speak 1 It is free./Shall I book it?
        1000-1200 say yeah
        1700 ended 1
        > 1700 commit 1 'yeah': early_answer
        > 1700 respond: committed
        """);
  }

  @WithEachRecogniser
  void anEarlyAnswerStopsWhatFollowsTheQuestion(Recogniser recogniser) {
    recogniser.plays(
        """
        set pause_delay_ms 5000
        model leave him = backchannel
        0 speak 1 /Shall I list them?
        1000-1200 say leave him
        1700 speak 1 /Shall I list them? First, soup.
        > 2100 yield 1: early_answer
        > 2100 commit 1 'leave him': early_answer
        > 2100 respond: committed
        """);
  }

  @WithEachRecogniser
  void theModelIsShownOnlyWhatHadBeenHeardWhenTheUserBegan(Recogniser recogniser) {
    Timeline timeline =
        new Timeline(
                recogniser,
                """
        set pause_delay_ms 5000
        0 speak 1 /One.
        900 speak 1 One./Two.
        950 speak 1 /One.
        1000-2000 say change it
        1500 speak 1 One. Two./Three.
        > 2256 yield 1: interrupt
        > 2256 commit 1 'change it': interrupt
        > 2256 respond: committed
        """)
            .check();

    assertThat(timeline.questions)
        .extracting(ClassifierQuery::assistantText)
        .containsExactly("One.");
  }

  @WithEachRecogniser
  void anOverlapStaysOneWhenItsResponseEndsAndAContinuationSavesTheRest(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        show ask
        1000-2000 say and I want to
        1200 ended 1
        3000-3800 say book a table
        > 2256 ask interruption 'and I want to'
        > 2256 commit 1 'and I want to': interrupt
        > 2256 respond: committed
        > 3096 pause 2: before_audio
        streaming: > 3800 yield 2: continuation
        batch: > 4056 yield 2: continuation
        > 4056 ask end of turn 'and I want to book a table'
        > 4056 commit 2 'book a table' after 1: complete
        > 4056 respond: committed
        """);
  }

  @WithEachRecogniser
  void threeInterruptionsInARowEachStopTheirOwnResponse(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        set pause_delay_ms 5000
        1000-1500 say Monday
        2000 speak 2 /Let me look.
        2500 ended 1
        3000-3500 say Tuesday
        4000 speak 3 /Let me look.
        4500 yielded 2
        5000-5500 say Friday
        > 1756 yield 1: interrupt
        > 1756 commit 1 'Monday': interrupt
        > 1756 respond: committed
        > 3756 yield 2: interrupt
        > 3756 commit 2 'Tuesday': interrupt
        > 3756 respond: committed
        > 5756 yield 3: interrupt
        > 5756 commit 3 'Friday': interrupt
        > 5756 respond: committed
        """);
  }

  @WithEachRecogniser
  void speechOverATailWhoseGenerationIsOverIsAnOverlap(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        500 started 2
        600 started 3
        700 started 4
        800 started 5
        1000-1500 say change it
        > 1300 pause 5: overlap
        > 1756 yield 5: interrupt
        > 1756 commit 1 'change it': interrupt
        > 1756 respond: committed
        """);
  }

  @WithEachRecogniser
  void aStartAndItsTextBackToBackAreCommittedOnce(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        1000 start
        1000 stop
        1000 hint cancel my order
        > 1000 yield 1: interrupt
        > 1000 commit 1 'cancel my order': interrupt
        > 1000 respond: committed
        """);
  }

  @Test
  void speechThatFollowsABatchBackchannelIsInDoubtAgain() {
    BATCH.plays(
        SPEAKING
            + """
        recognition 300
        1000-1300 say yeah
        1600-2500 say but how much
        > 1300 pause 1: overlap
        > 3056 yield 1: interrupt
        > 3056 commit 1 'yeah but how much': interrupt
        > 3056 respond: committed
        """);
  }

  @WithEachRecogniser
  void aReplyStoppedForWordsThatWereNeverSaidIsAskedForAgain(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        manual request_final
        1000-1500 say cough
        1900 final 1 .
        > 1300 pause 1: overlap
        > 1756 yield 1: interrupt
        > 1900 discard 1: no_text
        > 1900 respond: false_interruption
        """);
  }

  @WithEachRecogniser
  void aClientThatAllowsNoInterruptionGetsNoPauseOrYield(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        set interrupts_responses 0
        1000-1500 say change it
        > 1756 commit 1 'change it': interrupt
        > 1756 respond: committed
        """);
  }

  @WithEachRecogniser
  void aPauseEndsWhenTheClientCutsItsAudioOrTheResponseEnds(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        1096 start
        1400 withdrawn
        2096 start
        2400 ended 1
        2500 withdrawn
        > 1300 pause 1: overlap
        > 1400 resume 1: withdrawn
        > 2300 pause 1: overlap
        > 2400 resume 1: response_ended
        """);
  }
}
