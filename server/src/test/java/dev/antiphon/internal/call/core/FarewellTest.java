package dev.antiphon.internal.call.core;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FarewellTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a farewell ends the call \
            | 1000 say "You too." \
            | ask, end agent_hung_up
          in Chinese too \
            | coordinator, 1000 say "再见" \
            | ask, end agent_hung_up
          a request keeps it though thanks follow \
            | recognizer 700, 1000 say "I also need a refund.", 2100 say "Thanks." \
            | ask, ask "I also need a refund. Thanks."
          a request keeps it \
            | 1000 say "Wait, one more thing." \
            | ask, ask "Wait, one more thing."
          """)
  void speechOverTheGoodbye(String name, String story, String expected) {
    Timeline.check(
        "sentences 4000, agent hangs-up \"Goodbye.\" / \"Yes?\", 0 respond, " + story, expected);
  }
}
