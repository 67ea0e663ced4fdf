package dev.antiphon.internal.call.core;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The wait for a reply's first audio: where it began, then detection + recognition + decision +
/// agent + synthesis.
class LatencyTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a slow recogniser \
            | coordinator, recognizer 400, 0 say "What time is it?" \
            | 1356 latency from 500: 256+400+0+100+100
          half a sentence cannot be spoken \
            | coordinator, agent "Half a " 400 "sentence.", 0 say "What time is it?" \
            | 1356 latency from 500: 256+100+0+400+100
          a slow synthesiser \
            | coordinator, synthesizer 400, 0 say "What time is it?" \
            | 1356 latency from 500: 256+100+0+100+400
          the wait after an unfinished sentence is the decision's \
            | coordinator 1000, 0 say "I would like to" \
            | 1700 latency from 500: 256+100+644+100+100
          push-to-talk counts from the commit \
            | push-to-talk, recognizer 400, 0 say "Hi.", 500 commit, 500 respond \
            | 1100 latency from 500: 0+400+0+100+100
          typed text counts from its request \
            | 0 type "Hi.", 300 respond \
            | 500 latency from request: 0+0+0+100+100
          a service's wait counts from its transcript \
            | service, agent 400 "Yes.", 0 say "Hi." \
            | 1500 latency from 1100: 0+0+0+400+0
          or from the commit \
            | service, push-to-talk, recognizer 300, agent 400 "Yes.", 0 say "Hi.", \
              500 end-turn \
            | 1200 latency from 500: 0+300+0+400+0
          or from the request for a typed turn \
            | service, agent 400 "Yes.", 0 type "Hi.", 300 respond \
            | 700 latency from request: 0+0+0+400+0
          """)
  void eachMomentGoesToOnePart(String name, String story, String expected) {
    Timeline.check(story, expected);
  }
}
