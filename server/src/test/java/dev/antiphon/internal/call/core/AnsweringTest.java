package dev.antiphon.internal.call.core;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// From a request for a response to what the caller hears, and what history keeps of it.
class AnsweringTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a sentence is spoken while the agent stalls \
            | agent "好的。明天" 3000 "见。😀", 0 respond \
            | 100 caption "好的。", 3100 caption "明天见。", 3940 delta "😀", \
              3940 done#1 completed "好的。明天见。😀"
          a stall ends a sentence at a full stop, but not in a title or a price \
            | agent "Let me check." 2000 " Dr." 300 " Lee costs $7." 300 "25.", 0 respond \
            | 250 synthesize "Let me check.", 2600 synthesize "Dr. Lee costs $7.25."
          a reply with nothing to say still ends \
            | agent "🎉🎉", 0 respond \
            | floor speak, done#1 completed "🎉🎉", floor idle, no synthesize
          synthesis stays two sentences ahead \
            | agent "One. Two. Three. Four. Five.", 0 respond \
            | 0 synthesize "One.", 100 synthesize "Two.", 200 synthesize "Three.", \
              960 synthesize "Four.", 1960 synthesize "Five."
          sentences are those of the call's language \
            | language de, agent "Wir sind im 3. Stock. Wählen Sie *67.", 0 respond \
            | synthesize "Wir sind im 3. Stock.", synthesize "Wählen Sie *67."
          formatting is removed once \
            | agent "Type `<b>` or `a[0]`.\\n\\# is the key.", 0 respond \
            | synthesize "Type <b> or a[0].", synthesize "# is the key."
          a reply in text comes as it is written \
            | text-only, agent "Good" 100 " day.", 0 respond \
            | 0 delta "Good", 100 delta " day.", 100 done#1 completed "Good day.", \
              no synthesize
          a reply that reaches its token limit is spoken as it is \
            | agent "One. Tw" runs-out, 0 respond \
            | done#1 token_limit "One. Tw", heard "One. Tw"
          """)
  void textBecomesSpeech(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a failed agent keeps the sentences that it had finished \
            | agent "Here it is. The rest of" fails, 0 respond \
            | 940 done#1 agent_failed "Here it is."
          its failure after a full stop is not blamed on the synthesiser \
            | agent "Here it is. That is all." fails, 0 respond \
            | done#1 agent_failed "Here it is."
          failed synthesis keeps what was played, and the call goes on \
            | agent "Good. Bad." / "Yes.", synthesizer 100 / 100 fails / 100, \
              0 respond, 3000 say "Hi." \
            | 0 ask, 920 done#1 synthesis_failed "Good.", 4100 ask cut:"Good." "Hi.", \
              5040 done#2 completed "Yes."
          half a sentence does not count \
            | agent "Good. Bad.", synthesizer 100 / half 100 fails, 0 respond \
            | done#1 synthesis_failed "Good.", heard "Good."
          a retry straight after it is not told of unspoken words \
            | lead 60000, agent "Good. Bad. Unsaid." / never, synthesizer 100 / 50 fails, \
              0 respond, 300 respond \
            | 0 ask, 300 ask cut:"Good."
          a synthesiser that refuses every sentence fails the response \
            | synthesizer fails, agent "One. Two. And" never, 0 respond \
            | 0 gave-up agent, 0 done#1 synthesis_failed ""
          an agent that never answers is given up on \
            | stall-limit 1000, agent never, 0 respond \
            | 1000 done#1 agent_failed
          so is a synthesiser \
            | stall-limit 1000, synthesizer never, agent "Hi.", 0 respond \
            | 1000 done#1 synthesis_failed ""
          playing is progress \
            | stall-limit 1000, sentences 5000, agent "Hi.", 0 respond \
            | 4900 done#1 completed "Hi."
          """)
  void aStageFails(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a second response is refused while the first is being written \
            | agent never, 0 respond, 100 respond, 200 cancel, 300 cancel \
            | 100 refused response_already_active, 200 done#1 cancelled, \
              300 refused nothing_to_cancel
          a truncate stops the reply at the client's figure \
            | agent "One. Two. Three.", 0 respond, 2500 truncate #1 1500 \
            | 2500 silenced, 2500 done#1 cancelled "One.", 2500 truncated 1500
          a reply that is deleted as it plays stops, and is in no prompt \
            | agent "One. Two." / never, 0 respond, 1500 delete #1, 1600 respond, 2000 hang-up \
            | 0 ask, 1500 done#1 cancelled "One.", 1600 ask
          the client cannot claim more than was played \
            | agent "One. Two. Three.", 0 respond, 1500 truncate #1 9000 \
            | 1500 done#1 cancelled "One.", 1500 truncated 1400
          """)
  void theClientIntervenes(String name, String story, String expected) {
    Timeline.check(story, expected);
  }
}
