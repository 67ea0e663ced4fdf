package dev.antiphon.turn.internal.language;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NoiseTextTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "腾讯科技（深圳）有限公司",
        "【深圳】分公司",
        "（深圳）",
        "It is <john@example.com>",
        "It is [john@example.com]",
        "<john@example.com>",
        "Call John (my brother)",
        "Call Ann (the music teacher)",
        "Something (for my cough)",
        "I *really* need it",
        "Option (B)",
        "Option [B]",
        "(B)",
        "(No)",
        "(A) (C)",
        "(415) 555 0132"
      })
  void theCallersWordsStayInTheirBrackets(String text) {
    assertThat(NoiseText.withoutLabels(text)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (clears throat) Option (B)  | Option (B)
          Yes (upbeat music) please   | Yes please
          Call <unk> Ann *coughs*     | Call Ann
          [keyboard clacking] Billing | Billing
          我要（咳嗽）退款            | 我要退款
          (gavel bangs)               | ''
          [Music] (gavel bangs).      | .
          （音楽）                    | ''
          Billing [BLANK_             | Billing
          """)
  void aLabelIsRemoved(String text, String words) {
    assertThat(NoiseText.withoutLabels(text)).isEqualTo(words);
  }
}
