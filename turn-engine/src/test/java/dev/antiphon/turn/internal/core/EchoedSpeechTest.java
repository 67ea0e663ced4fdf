package dev.antiphon.turn.internal.core;

/// The assistant's own voice, come back through the microphone.
class EchoedSpeechTest {
  private static final String SPEAKING =
      "0 speak 1 /The museum opens at nine every day of the week.\n";

  @WithEachRecogniser
  void echoStartsNoTurnAndPausesAReplyOnlyOnce(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        show ask
        150-600 say the museum opens
        2500-3500 say every day of the week
        > 450 pause 1: overlap
        streaming: > 600 resume 1: echo
        streaming: > 1856 discard 1: echo
        streaming: > 4756 discard 2: echo
        batch: > 856 resume 1: echo
        batch: > 856 discard 1: echo
        batch: > 3756 discard 2: echo
        """);
  }

  @WithEachRecogniser
  void twoWordsAfterAGapInAnEchoAreEchoToo(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        150-600 say the museum opens
        2500-2900 say every day
        > 450 pause 1: overlap
        streaming: > 600 resume 1: echo
        streaming: > 1856 discard 1: echo
        streaming: > 4156 discard 2: echo
        batch: > 856 resume 1: echo
        batch: > 856 discard 1: echo
        batch: > 3156 discard 2: echo
        """);
  }

  @WithEachRecogniser
  void aStopMixedIntoEchoStillStops(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        150-1500 say the museum opens at nine stop
        > 450 pause 1: overlap
        > 1756 yield 1: stop
        > 1756 discard 1: stop
        """);
  }

  @WithEachRecogniser
  void echoJustAfterPlaybackIsStillEcho(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        3000 ended 1
        3100-3900 say every day of the week
        streaming: > 5156 discard 1: echo
        batch: > 4156 discard 1: echo
        """);
  }

  @WithEachRecogniser
  void speechSoonAfterAnEchoIsNotPartOfIt(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        3000 ended 1
        3100-3900 say the museum opens at nine every day of the week
        4700-5200 say thank you
        streaming: > 4796 discard 1: echo
        batch: > 4156 discard 1: echo
        > 5456 commit 2 'thank you': complete
        > 5456 respond: committed
        """);
  }

  @WithEachRecogniser
  void theSameWordsLaterAreTheUsers(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        3000 ended 1
        3600-4400 say every day of the week
        > 4656 commit 1 'every day of the week': complete
        > 4656 respond: committed
        """);
  }
}
