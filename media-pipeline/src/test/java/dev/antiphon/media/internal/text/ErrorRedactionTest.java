package dev.antiphon.media.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ErrorRedactionTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          http://h:1/v1 answered HTTP 422: input: my PIN            | http://h:1/v1 answered HTTP 422: [withheld]
          http://h:1/v1 answered HTTP 500: answered HTTP 401 my PIN | http://h:1/v1 answered HTTP 500: [withheld]
          http://h answered HTTP 403 (moderation): my PIN           | http://h answered HTTP 403 (moderation): [withheld]
          http://h answered HTTP 400 (my PIN): no                   | http://h answered HTTP 400: [withheld]
          http://h lost its connection: Invalid chunk "my PIN"      | http://h lost its connection: [withheld]
          llm:m at http://h sent no label: my PIN                   | llm:m at http://h sent no label: [withheld]
          Doubao TTS failed with 45000001: my PIN (trace id a-1)    | Doubao TTS failed with 45000001: [withheld] (trace id a-1)
          """)
  void cutsWhatMayQuoteTheCall(String message, String logged) {
    assertThat(ErrorRedaction.withheld(message)).isEqualTo(logged);
  }

  @Test
  void anExceptionKeepsItsClassesAndStackButNoMessage() {
    var thrown = new IllegalStateException("my PIN", new NumberFormatException("my PIN"));
    thrown.addSuppressed(new IllegalStateException("my PIN"));
    var trace = new StringWriter();
    ErrorRedaction.withoutMessages(thrown).printStackTrace(new PrintWriter(trace));

    assertThat(trace.toString())
        .startsWith("java.lang.IllegalStateException: [withheld]")
        .contains("NumberFormatException", thrown.getStackTrace()[0].toString())
        .doesNotContain("PIN");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://h/v1 cannot be reached: its host name is unknown",
        "http://h/v1 stalled for 100 ms"
      })
  void keepsWhatCannotQuoteTheCall(String message) {
    assertThat(ErrorRedaction.withheld(message)).isEqualTo(message);
  }
}
