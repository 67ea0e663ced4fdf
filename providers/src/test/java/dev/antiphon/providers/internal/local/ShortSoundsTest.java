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
          the spelling of a hum    | The helm.  | 0.2  | 600  | 0.00001 | Mm-hmm.
          another spelling         | La Helm.   | 0.1  | 600  | 0.00001 | Mm-hmm.
          the same, with no hum    | The helm.  | 0.2  | 600  | 0       | The helm.
          the same, said clearly   | The helm.  | 0.7  | 600  | 0.0001  | The helm.
          the same, in a long one  | The helm.  | 0.2  | 2000 | 0.0001  | The helm.
          an answer that hums      | Me.        | 0.3  | 600  | 0.03    | Me.
          a letter                 | M.         | 0.5  | 600  | 0.0001  | M.
          a person                 | My mom.    | 0.5  | 600  | 0.0003  | My mom.
          another                  | My mum.    | 0.89 | 600  | 0.0003  | My mum.
          company                  | With him.  | 0.5  | 600  | 0.0001  | With him.
          more company             | And him.   | 0.5  | 600  | 0.0001  | And him.
          a command                | Leave him. | 0.5  | 600  | 0.0001  | Leave him.
          a plea                   | Well help! | 0.2  | 600  | 0.0001  | Well help!
          an order                 | The ham.   | 0.4  | 600  | 0.0001  | The ham.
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
