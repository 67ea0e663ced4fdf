package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Recogniser.BATCH;
import static dev.antiphon.turn.internal.core.Recogniser.STREAMING;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// What a recogniser writes for noise is no words.
class NoiseTest {
  private static final String SPEAKING = "0 speak 1 It opens at nine./It closes at five.\n";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[Music]",
        "*cough*",
        "(door slams)",
        "[BLANK_AUDIO]",
        "♪ la la ♪",
        "（音楽）",
        "Subtitles by the Amara.org community",
        "字幕由Amara.org社区提供"
      })
  void itNeitherCutsAReplyNorMakesAFirstTurn(String text) {
    String sound = "1000-1500 say " + text + "\n";
    BATCH.plays(sound + "> 1756 discard 1: no_text");
    STREAMING.plays(sound + "> 2756 discard 1: no_text");
    BATCH.plays(
        SPEAKING
            + sound
            + """
        > 1300 pause 1: overlap
        > 1756 resume 1: no_text
        > 1756 discard 1: no_text
        """);
    STREAMING.plays(
        SPEAKING
            + sound
            + """
        > 1300 pause 1: overlap
        > 1856 resume 1: no_text
        > 2756 discard 1: no_text
        """);
  }

  @WithEachRecogniser
  void aLabelIsNotCommittedWithTheWordsAroundIt(Recogniser recogniser) {
    recogniser.plays(
        SPEAKING
            + """
        1000-3000 say [Music] Call *cough* (415) 555 0132
        > 1300 pause 1: overlap
        > 3256 yield 1: interrupt
        > 3256 commit 1 'Call (415) 555 0132': interrupt
        > 3256 respond: committed
        """);
  }

  @Test
  void textThatRanAheadOfItsSoundCountsOnceTheSoundIsLongEnough() {
    STREAMING.plays(
        SPEAKING
            + """
        1096 start
        1200 text please send the invoice to my office
        2500 stop
        > 1300 pause 1: overlap
        > 2500 yield 1: interrupt
        > 2500 commit 1 'please send the invoice to my office': interrupt
        > 2500 respond: committed
        """);
  }

  @Test
  void textThatGrowsIsSpeechThoughTheDetectorHeardLittleOfIt() {
    STREAMING.plays(
        SPEAKING
            + """
        1096 start
        1200 text please
        1500 text please send the invoice to my office
        1556 stop
        > 1300 pause 1: overlap
        > 1500 yield 1: interrupt
        > 1556 commit 1 'please send the invoice to my office': interrupt
        > 1556 respond: committed
        """);
  }
}
