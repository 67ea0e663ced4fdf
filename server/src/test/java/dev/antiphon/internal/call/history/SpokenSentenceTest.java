package dev.antiphon.internal.call.history;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpokenSentenceTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          It is noon, I think.         | It is noon,               | It is noon,
          It is noon, I think.         | it IS noon                | It is noon,
          That's **well-known** stuff. | That's well-known         | That's **well-known**
          It costs $12 in all.         | It costs twelve dollars   | It costs
          It costs $12 in all.         | It costs twelve dollars in | It costs $12 in
          A cat sat at a gate.         | A cat at                  | A cat sat at
          明天下午三点见。             | 明 天 下 午               | 明天下午
          Nothing fits.                | other words               | ""
          """)
  void spokenWordsAreFoundInTheWrittenText(String written, String spoken, String heard) {
    var sentence = new SpokenSentence(written);
    for (String word : spoken.split(" ", -1)) {
      sentence.addWord(word, 100);
    }
    assertThat(sentence.wordsWithin(99_000_000)).isEmpty();
    assertThat(sentence.wordsWithin(100_000_000)).isEqualTo(heard);
  }
}
