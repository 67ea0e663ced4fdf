package dev.antiphon.providers.internal.local;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShortSoundsTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the spelling of a hum    | With him.  | 0.7  | 600  | 0       | Mm-hmm.
          the same, said clearly   | With him.  | 0.95 | 600  | 0       | With him.
          the same, in a long one  | With him.  | 0.7  | 2000 | 0       | With him.
          a word that sounds like  | Amendment. | 0.3  | 600  | 0.01    | Mm-hmm.
          a word that does not     | Amendment. | 0.3  | 600  | 0.00001 | Amendment.
          a word with little doubt | Moon.      | 0.8  | 600  | 0.01    | Moon.
          a clipped stop           | Top.       | 0.5  | 500  | 0.2     | Stop.
          a word near it           | Top.       | 0.8  | 500  | 0.01    | Top.
          a slurred stop           | Goled on.  | 0.2  | 700  | 0.1     | Hold on.
          """)
  void correctsOnlyWhatTheSoundBearsOut(
      String story, String text, double confidence, int millis, double other, String expected)
      throws Exception {
    var heard = new Moonshine.Hypothesis(text, confidence);

    assertThat(ShortSounds.correct(heard, millis * 16, _ -> other)).isEqualTo(expected);
  }
}
