package dev.antiphon.media.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProviderWordsTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          http://h:1/v1 answered HTTP 422: input: my PIN            | http://h:1/v1 answered HTTP 422: [withheld]
          http://h:1/v1 answered HTTP 500: answered HTTP 401 my PIN | http://h:1/v1 answered HTTP 500: [withheld]
          llm:m at http://h sent no label: my PIN                   | llm:m at http://h sent no label: [withheld]
          Doubao TTS failed with 45000001: my PIN (trace id a-1)    | Doubao TTS failed with 45000001: [withheld] (trace id a-1)
          """)
  void cutsWhatMayQuoteTheCall(String message, String logged) {
    assertThat(ProviderWords.withheld(message)).isEqualTo(logged);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://h/v1 answered HTTP 401 (invalid_api_key): Incorrect key",
        "http://h/v1 cannot be reached: its host name is unknown",
        "http://h/v1 stalled for 100 ms",
        "Doubao ASR failed with http_403: not granted (trace id a)"
      })
  void keepsWhatCannot(String message) {
    assertThat(ProviderWords.withheld(message)).isEqualTo(message);
  }
}
