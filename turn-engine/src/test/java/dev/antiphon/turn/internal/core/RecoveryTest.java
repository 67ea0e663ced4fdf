package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Recogniser.BATCH;
import static dev.antiphon.turn.internal.core.Recogniser.STREAMING;

import org.junit.jupiter.api.Test;

/// Every wait ends, whatever fails to arrive.
class RecoveryTest {

  @WithEachRecogniser
  void flappingDoesNotPutOffTheDeadline(Recogniser recogniser) {
    recogniser.plays(
        """
        model I want to = incomplete
        0-800 say I want to
        2000-2200 say
        4000-4200 say
        6000-6200 say
        8000-8200 say
        10000-10200 say
        streaming: > 10800 commit 1 'I want to': recovery
        streaming: > 10800 respond: committed
        batch: > 11056 commit 1 'I want to': recovery
        batch: > 11056 respond: committed
        """);
  }

  @WithEachRecogniser
  void newTextPutsOffTheDeadline(Recogniser recogniser) {
    recogniser.plays(
        """
        set recovery_timeout_ms 2000
        model one = incomplete
        model one two = incomplete
        0-800 say one
        2000-2400 say two
        streaming: > 4400 commit 1 'one two': recovery
        streaming: > 4400 respond: committed
        batch: > 4656 commit 1 'one two': recovery
        batch: > 4656 respond: committed
        """);
  }

  @WithEachRecogniser
  void aStallIsPublishedOnlyIfTextShouldStreamAndCutsNobodyOff(Recogniser recogniser) {
    recogniser.plays(
        """
        model a long story about = incomplete
        0-15000 say a long story about
        16000-16500 say trains
        streaming: > 10096 capability_failure: recognition_stalled
        > 16756 commit 1 'a long story about trains': complete
        > 16756 respond: committed
        """);
  }

  @Test
  void noiseThatKeepsTheDetectorOnDoesNotKeepTheQuestionWaiting() {
    STREAMING.plays(
        """
        96 start
        800 hint what time is it
        > 10800 capability_failure: recognition_stalled
        > 12800 commit 1 'what time is it': unbroken_sound
        > 12800 discard 2: no_text
        > 12800 respond: committed
        """);
  }

  @Test
  void aBatchRecogniserGoesOnListeningThroughNoise() {
    BATCH.plays(
        """
        manual request_final
        96 start
        30100 final 1 play some jazz
        35100 final 2
        35500 speak 1 /Here is some jazz.
        40100 final 3 stop
        45100 final 4
        50100 final 5 what time is it
        55100 final 6
        56000 stop
        56100 hint
        56100 final 7
        > 30100 commit 1 'play some jazz': unbroken_sound
        > 35100 discard 2: no_text
        > 35100 respond: committed
        > 40100 yield 1: stop
        > 40100 discard 3: stop
        > 45100 discard 4: no_text
        > 50100 commit 5 'what time is it': unbroken_sound
        > 55100 discard 6: no_text
        > 55100 respond: committed
        > 56100 discard 7: no_text
        """);
  }

  @WithEachRecogniser
  void noiseThatKeepsTheDetectorOnDoesNotKeepTheReplyPaused(Recogniser recogniser) {
    recogniser.plays(
        """
        0 speak 1 /It opens at nine.
        1096 start
        > 1300 pause 1: overlap
        streaming: > 3000 resume 1: no_text
        streaming: > 11096 capability_failure: recognition_stalled
        streaming: > 21096 discard 1: no_text
        streaming: > 21096 discard 2: no_text
        batch: > 11000 discard 1: no_text
        batch: > 11000 resume 1: no_text
        batch: 17000 stop
        batch: 17000 hint
        batch: > 16000 discard 2: no_text
        batch: > 17000 discard 3: no_text
        """);
  }

  @Test
  void aLongInterruptionWithNoPauseIsAnsweredOnceItIsOver() {
    BATCH.plays(
        """
        manual request_final
        0 speak 1 /It opens at nine.
        1096 start
        11500 final 1 let me tell you the whole
        14000 stop
        14100 hint story
        14200 final 2 story
        > 1300 pause 1: overlap
        > 11500 yield 1: interrupt
        > 11500 commit 1 'let me tell you the whole': interrupt
        > 14200 commit 2 'story' after 1: interrupt
        > 14200 respond: committed
        """);
  }

  @Test
  void aBatchRunThatNeverReportsIsLeftToTheFinal() {
    BATCH.plays(
        """
        recognition 60000
        0-800 say hello
        > 4056 commit 1 'hello': no_transcript
        > 4056 respond: committed
        """);
  }

  @WithEachRecogniser
  void aMissingFinalFailsOnItsOwnTimerAndTheCallGoesOn(Recogniser recogniser) {
    recogniser.plays(
        """
        manual request_final
        model hello = incomplete
        0-800 say hello
        20000-20800 say again
        21100 final 1 hello
        21200 final 2 again
        > 14056 capability_failure: final_timeout
        > 14056 discard 1: final_timeout
        > 21200 commit 2 'again': complete
        > 21200 respond: committed
        """);
  }

  @WithEachRecogniser
  void aFailedContinuationLeavesTheQuestionAnswered(Recogniser recogniser) {
    recogniser.plays(
        """
        manual request_final
        0-800 say book a table
        1100 final 1 book a table
        1500 hint for six
        2600 failed 2
        > 1100 commit 1 'book a table': complete
        > 1100 respond: committed
        > 1500 yield 1: continuation
        > 2600 discard 2: recognition_failed
        > 2600 respond: false_interruption
        """);
  }

  @WithEachRecogniser
  void aMissingAcknowledgementFailsOnItsOwnTimerAndKeepsTheInput(Recogniser recogniser) {
    recogniser.plays(
        """
        manual yield
        set acknowledgement_timeout_ms 4000
        0 speak 1 /It opens at nine.
        1000-1500 say change it
        > 1300 pause 1: overlap
        > 1756 yield 1: interrupt
        > 5756 capability_failure: yield_timeout
        > 5756 commit 1 'change it': interrupt
        > 5756 respond: committed
        """);
  }

  @WithEachRecogniser
  void aResponseThatNeverStartsDoesNotHoldAContinuation(Recogniser recogniser) {
    recogniser.plays(
        """
        manual respond
        0-800 say book a table
        1200-1800 say for six
        12000 started 1
        > 1056 commit 1 'book a table': complete
        > 1056 respond: committed
        > 11056 capability_failure: response_timeout
        > 11056 commit 2 'for six' after 1: complete
        > 11056 respond: committed
        """);
  }

  @WithEachRecogniser
  void aHeldInputIsAdmittedEvenIfPlaybackNeverEnds(Recogniser recogniser) {
    recogniser.plays(
        """
        policy hold
        set pause_delay_ms 5000
        model the blue door = uncertain
        0 speak 1 /It opens at nine.
        1000-1500 say the blue door
        > 121756 yield 1: uncertain
        > 121756 commit 1 'the blue door': uncertain
        > 121756 respond: committed
        """);
  }
}
