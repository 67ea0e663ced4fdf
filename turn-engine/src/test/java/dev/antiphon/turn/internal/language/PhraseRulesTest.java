package dev.antiphon.turn.internal.language;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.turn.internal.language.PhraseRules.Match;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PhraseRulesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "mm-hmm",
        "Mm hmm.",
        "mhm",
        "Mmmm",
        "uh huh",
        "Uh-huh!",
        "OK",
        "O.K.",
        "ＯＫ",
        "okaaay",
        "yeah, yeah, right",
        "Oh, I see.",
        "thats right",
        "That’s right",
        "please go on",
        "don't stop",
        "嗯嗯",
        "对对对！",
        "好的，明白了",
        "嗯，你继续",
        "别停"
      })
  void aBackchannelIsKnownInItsUsualSpellings(String text) {
    assertThat(PhraseRules.match(text, "")).isEqualTo(Match.BACKCHANNEL);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Stop talking.",
        "STOP STOP",
        "okay, that's enough, thanks",
        "um, could you be quiet please",
        "hold on a second",
        "shhhh",
        "别说了",
        "好了好了，别念了。",
        "请先停一下"
      })
  void aStopMayCarryRepeatsFillersAndPoliteness(String text) {
    assertThat(PhraseRules.match(text, "")).isEqualTo(Match.STOP);
  }

  @ParameterizedTest
  @ValueSource(strings = {"stop", "ｓｔｏｐ", "okay, stop", "Wait!", "no, wait", "停", "等等"})
  void aStopWordThatBeginsOtherSentencesIsAmbiguous(String text) {
    assertThat(PhraseRules.match(text, "")).isEqualTo(Match.AMBIGUOUS_STOP);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "...",
        "please",
        "no",
        "uh-uh",
        "right now",
        "Yeah, but how much?",
        "okay book it",
        "stop, what time is it",
        "stop the timer",
        "no, don't stop",
        "stopwatch",
        "hold on, okay, go on",
        "等等，不对",
        "cancel",
        "停电了吗",
        "别说了，查上海",
        "不对",
        "你好",
        "啊？",
        "好的，发给我"
      })
  void anythingMoreOrLessIsNoMatch(String text) {
    assertThat(PhraseRules.match(text, "")).isEqualTo(Match.NONE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          uh           | true
          I            | true
          yeah, that   | true
          that makes s | true
          mm-hmm       | true
          原来         | true
          yeah but     | false
          I want       | false
          stop         | false
          不是         | false
          """)
  void aPartialTextMayBeOnItsWayToABackchannel(String partial, boolean could) {
    assertThat(PhraseRules.couldBeBackchannel(partial, "")).isEqualTo(could);
  }
}
