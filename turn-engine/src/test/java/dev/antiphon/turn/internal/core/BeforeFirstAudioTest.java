package dev.antiphon.turn.internal.core;

/// Speech between a commit and the first sound of its answer.
class BeforeFirstAudioTest {
  private static final String ASKED =
      """
      0-800 say book a table
      > 1056 commit 1 'book a table': complete
      > 1056 respond: committed
      """;

  @WithEachRecogniser
  void moreWordsCancelTheAnswerAndContinueTheTurn(Recogniser recogniser) {
    recogniser.plays(
        ASKED
            + """
        2000-2600 say for six
        > 2096 pause 1: before_audio
        streaming: > 2600 yield 1: continuation
        batch: > 2856 yield 1: continuation
        > 2856 commit 2 'for six' after 1: complete
        > 2856 respond: committed
        """);
  }

  @WithEachRecogniser
  void aContinuationWaitsForTheResponseThatItMustCancel(Recogniser recogniser) {
    recogniser.plays(
        ASKED
            + """
        manual respond
        1200-1800 say for six
        3000 started 1
        3100 started 2
        > 3000 yield 1: continuation
        > 3000 commit 2 'for six' after 1: complete
        > 3000 respond: committed
        """);
  }

  @WithEachRecogniser
  void aLastWordWithNoOnsetContinuesTheTurn(Recogniser recogniser) {
    recogniser.plays(
        """
        0-800 say yes, why
        1456 hint not
        > 1056 commit 1 'yes, why': complete
        > 1056 respond: committed
        > 1456 yield 1: continuation
        > 2456 commit 2 'not' after 1: complete
        > 2456 respond: committed
        """);
  }

  @WithEachRecogniser
  void aCoughOnlyHoldsTheAnswerBack(Recogniser recogniser) {
    recogniser.plays(
        ASKED
            + """
        1256-1556 say
        > 1352 pause 1: before_audio
        batch: > 1812 resume 1: no_text
        batch: > 1812 discard 2: no_text
        streaming: > 2106 resume 1: no_text
        streaming: > 2812 discard 2: no_text
        """);
  }

  @WithEachRecogniser
  void aCoughDuringTheFinalPutsTheOneAnswerOff(Recogniser recogniser) {
    recogniser.plays(
        """
        manual request_final
        0-800 say book a table
        1100-1400 say
        1300 final 1 book a table
        batch: 1700 final 2
        streaming: 2700 final 2
        > 1300 commit 1 'book a table': complete
        batch: > 1700 discard 2: no_text
        batch: > 1700 respond: committed
        streaming: > 1950 respond: committed
        streaming: > 2700 discard 2: no_text
        """);
  }

  @WithEachRecogniser
  void stopOnlyStops(Recogniser recogniser) {
    recogniser.plays(
        ASKED
            + """
        1500-1900 say stop
        9000-9800 say what time is it
        > 1596 pause 1: before_audio
        streaming: > 1900 yield 1: stop
        batch: > 2156 yield 1: stop
        > 2156 discard 2: stop
        > 10056 commit 3 'what time is it': complete
        > 10056 respond: committed
        """);
  }

  @WithEachRecogniser
  void stopAlsoStopsAResponseThatStartsDuringIt(Recogniser recogniser) {
    recogniser.plays(
        """
        manual request_final
        recognition 60000
        96 start
        500 stop
        600 started 1
        3600 final 1 stop
        > 600 pause 1: before_audio
        streaming: > 850 resume 1: no_text
        > 3600 yield 1: stop
        > 3600 discard 1: stop
        """);
  }

  @WithEachRecogniser
  void aStopThatGrowsInItsFinalContinuesTheTurn(Recogniser recogniser) {
    recogniser.plays(
        """
        manual request_final
        0-800 say book a table
        1100 final 1 book a table
        1500 hint stop
        2600 final 2 stop, make it six
        > 1100 commit 1 'book a table': complete
        > 1100 respond: committed
        > 1500 yield 1: stop
        > 2600 commit 2 'stop, make it six' after 1: late_text
        > 2600 respond: committed
        """);
  }

  @WithEachRecogniser
  void stopWithNothingToStopIsATurn(Recogniser recogniser) {
    recogniser.plays(
        """
        0-400 say stop
        > 656 commit 1 'stop': complete
        > 656 respond: committed
        """);
  }

  @WithEachRecogniser
  void onceAudioHasBegunSpeechIsATurnOfItsOwn(Recogniser recogniser) {
    recogniser.plays(
        ASKED
            + """
        1500 speak 1 /Of course.
        2000-2600 say for six
        > 2300 pause 1: overlap
        > 2856 yield 1: interrupt
        > 2856 commit 2 'for six': interrupt
        > 2856 respond: committed
        """);
  }

  @WithEachRecogniser
  void staleProgressDoesNotMakeANewResponseAudible(Recogniser recogniser) {
    recogniser.plays(
        """
        set pause_delay_ms 5000
        0 speak 1 /It opens at nine.
        1000-1500 say wait, I want to
        1900 speak 1 It opens at nine./
        2500-3000 say change it
        > 1756 yield 1: interrupt
        > 1756 commit 1 'wait, I want to': interrupt
        > 1756 respond: committed
        > 2596 pause 2: before_audio
        streaming: > 3000 yield 2: continuation
        batch: > 3256 yield 2: continuation
        > 3256 commit 2 'change it' after 1: complete
        > 3256 respond: committed
        """);
  }

  @WithEachRecogniser
  void aToolsConfirmationThatStartsOverTheUserGivesWayToOneAnswer(Recogniser recogniser) {
    recogniser.plays(
        ASKED
            + """
        1500 ended 1
        2000-2600 say go on
        2200 started 2
        > 2200 pause 2: before_audio
        streaming: > 2600 yield 2: continuation
        batch: > 2856 yield 2: continuation
        > 2856 commit 2 'go on': complete
        > 2856 respond: committed
        """);
  }

  @WithEachRecogniser
  void aResponseThatTheClientStartsAnswersTheTurn(Recogniser recogniser) {
    recogniser.plays(
        """
        manual request_final
        0-800 say book a table
        1100 start
        1300 final 1 book a table
        1400 started 1
        1500 stop
        1500 hint
        2600 final 2
        > 1300 commit 1 'book a table': complete
        > 1400 pause 1: before_audio
        batch: > 1500 resume 1: no_text
        streaming: > 1854 resume 1: no_text
        > 2600 discard 2: no_text
        """);
  }
}
