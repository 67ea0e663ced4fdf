package dev.antiphon.internal.call.core;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// A response that is asked for while the last one's audio is still being sent. The first response
/// here is sent until 2,920 ms and heard until 3,100 ms.
class PreparedResponseTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          it is generated and synthesised, but not announced or played \
            | agent "One." / "Two." \
            | 0 created#1, 0 ask, 0 message#1, 0 synthesize "One.", 100 caption "One.", \
              500 ask reply:"One.", 500 synthesize "Two.", 2920 created#2, 2920 message#2, \
              2920 caption "Two."
          nothing of it is stored \
            | agent "One." / "Two." counts 7 3 \
            | 0 stored text:"One.", 2920 stored text:"Two.", 2920 tokens 7 3, \
              3091 stored reply:"One.", 6091 stored reply:"Two."
          its text is not sent \
            | agent "One." / "Two.", 400 configure text-only \
            | 2920 done#1 completed "One.", 2920 delta "Two.", 2920 done#2 completed "Two."
          the server runs no tool for it \
            | agent "One." / calls book / "Two.", tool book 100 \
            | 2920 run book
          nor does the client \
            | client-tool book, agent "One." / calls book \
            | 2920 called book
          its failure waits too \
            | agent "One." / fails \
            | 2920 done#1 completed "One.", 2920 done#2 agent_failed
          the wait is no stall \
            | stall-limit 1000, agent "One." / 3000 "Two." \
            | done#1 completed "One.", done#2 completed "Two."
          there is room for only one \
            | agent "One." / "Two.", 600 respond \
            | 600 refused response_already_active
          a barge-in ends it with nothing in it \
            | agent "One." / "Two." calls book, tool book 100, 1000 noise \
            | 0 created#1, 0 message#1, 1096 done#1 interrupted "", 1096 created#2, \
              1096 done#2 interrupted, no run, heard ""
          and the next prompt has none of it \
            | agent "One." / "Two." / never, 1000 say "Wait." \
            | ask, ask reply:"One.", ask "Wait."
          so does a cancel \
            | agent "One." / "Two.", 1000 cancel \
            | 0 stored text:"One.", 1000 done#1 cancelled "", 1000 done#2 cancelled, \
              1000 stored cut:""
          at a hang-up only its tokens are stored \
            | agent "One." / "Two." counts 7 3, 1000 hang-up \
            | 0 stored text:"One.", 1000 stored cut:"", 1000 tokens 7 3
          """)
  void itWaitsItsTurn(String name, String story, String expected) {
    Timeline.check("sentences 3000, 0 respond, 500 respond, " + story, expected);
  }
}
