package dev.antiphon.turn.internal.core;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Sound and text choose the wait, and the answer is prepared during it. Speech ends at 800, and
/// the detector reports that at 1056.
class VotesTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          both say that it is over        | complete 0.9    | 1070 sound 0.9 | 0    | 1300 | complete
          only the text does              | complete 0.9    | 1070 sound 0.1 | 0    | 1800 | uncertain
          only the sound does             | incomplete 0.9  | 1070 sound 0.9 | 0    | 1800 | uncertain
          neither does                    | incomplete 0.9  | 1070 sound 0.1 | 0    | 2800 | incomplete
          the text abstains               | uncertain 0.9   | 1070 sound 0.9 | 0    | 1507 | complete
          and the sound says no           | uncertain 0.9   | 1070 sound 0.1 | 0    | 2214 | uncertain
          a sure text overrules the sound | incomplete 0.97 | 1070 sound 0.9 | 0    | 4056 | incomplete
          a late sound still counts       | complete 0.9    | 1290 sound 0.1 | 0    | 1800 | uncertain
          until the first wait is over    | complete 0.9    | 1310 sound 0.1 | 0    | 1300 | complete
          with none, the text decides     | incomplete 0.9  | 500 sound 0.9  | 0    | 4056 | incomplete
          an eager client halves it       | complete 0.9    | 1060 sound 0.1 | 2000 | 1300 | uncertain
          a patient one doubles it        | complete 0.9    | 1070 sound 0.1 | 8000 | 2800 | uncertain
          """)
  void theVotesChooseTheWait(
      String name, String text, String sound, int longestPause, int commit, String reason) {
    for (Recogniser recogniser : Recogniser.values()) {
      String story =
          """
          set scores_pauses 1
          set longest_pause_ms %d
          model book it = %s
          0-800 say book it
          %s
          > %4$d commit 1 'book it': %5$s
          > %4$d respond: committed
          """
              .formatted(longestPause, text, sound, commit, reason);
      new Timeline(recogniser, story).check();
    }
  }

  @WithEachRecogniser
  void theAnswerIsPreparedOnceTheWordsAreKnownAndDroppedIfTheTurnGoesOn(Recogniser recogniser) {
    new Timeline(
            recogniser,
            """
            set scores_pauses 1
            set prepares_responses 1
            0-800 say book it
            1070 sound 0.1
            1400-2000 say for two
            2270 sound 0.9
            > 1056 prepare 1 'book it': complete
            > 1496 drop_prepared 1: speech
            > 2256 prepare 1 'book it for two': complete
            > 2500 commit 1 'book it for two': complete
            > 2500 respond: committed
            """)
        .check();
  }

  @Test
  void aChangeOfPunctuationKeepsThePreparedAnswer() {
    new Timeline(
            Recogniser.STREAMING,
            """
            set scores_pauses 1
            set prepares_responses 1
            0-800 say book it
            1070 sound 0.1
            1200 hint Book it.
            > 1056 prepare 1 'book it': complete
            > 1800 commit 1 'Book it.': uncertain
            > 1800 respond: committed
            """)
        .check();
  }

  @WithEachRecogniser
  void oneTurnHasThreeAnswersPreparedAtMost(Recogniser recogniser) {
    new Timeline(
            recogniser,
            """
            set scores_pauses 1
            set prepares_responses 1
            0-200 say a
            500-700 say b
            1000-1200 say c
            1500-1700 say d
            > 456 prepare 1 'a': complete
            > 596 drop_prepared 1: speech
            > 956 prepare 1 'a b': complete
            > 1096 drop_prepared 1: speech
            > 1456 prepare 1 'a b c': complete
            > 1596 drop_prepared 1: speech
            > 2200 commit 1 'a b c d': complete
            > 2200 respond: committed
            """)
        .check();
  }

  @WithEachRecogniser
  void nothingIsPreparedForASentenceThatSeemsUnfinished(Recogniser recogniser) {
    new Timeline(
            recogniser,
            """
            set prepares_responses 1
            model i want = incomplete
            0-800 say i want
            > 4056 commit 1 'i want': incomplete
            > 4056 respond: committed
            """)
        .check();
  }
}
