package dev.antiphon.internal.call.core;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Retries, races and failover, for each stage.
class FailoverTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a failure is retried, and the agent is asked once \
            | model 50 drops / 100 "Hi.", 0 respond \
            | 0 ask, 0 model, 150 model, 1190 done#1 completed "Hi."
          three tries are all \
            | model drops, 0 respond \
            | 0 model, 100 model, 500 model, 500 done#1 agent_failed
          a refusal is not retried \
            | model fails, 0 respond \
            | 0 model, 0 done#1 agent_failed
          Retry-After is honoured \
            | model busy 2000 / "Hi.", 0 respond \
            | 0 model, 2000 model, heard "Hi."
          unless it is past the caller's patience \
            | model busy 20000, 0 respond \
            | 0 model, 0 done#1 agent_failed
          with no budget left, a retry waits a second for some \
            | over-budget model, model drops, 0 respond \
            | 0 model, 1100 done#1 agent_failed
          or the fallback is asked \
            | over-budget model, model drops, fallback model "B.", 0 respond \
            | 0 model, 100 model on fallback, heard "B."
          a second failure goes to the fallback \
            | model drops, fallback model "B.", 0 respond \
            | 0 model, 100 model, 100 model on fallback, heard "B."
          so does a refusal \
            | model fails, fallback model "B.", 0 respond \
            | 0 model, 0 model on fallback, heard "B."
          and a long Retry-After \
            | model busy 2000, fallback model "B.", 0 respond \
            | 0 model, 0 model on fallback, heard "B."
          a content filter is not got round \
            | model filtered, fallback model "B.", 0 respond \
            | model, done#1 agent_failed
          silence is raced \
            | model never, fallback model 200 "B.", 0 respond \
            | 0 model, 1500 model on fallback, 1700 timed-out model, heard "B."
          and the first may still win \
            | model 1600 "A.", fallback model 200 "B.", 0 respond \
            | 1600 gave-up model, heard "A."
          with no fallback, a slow model is not asked twice \
            | model 9000 "Hi.", 0 respond \
            | 0 model, heard "Hi."
          but one that has timed out is \
            | model 10000 times-out / 100 "Hi.", 0 respond \
            | 0 model, 10100 model, heard "Hi."
          for a shorter time \
            | model 10000 times-out, 0 respond \
            | 0 model, 10100 model, 15000 done#1 agent_failed
          a provider that is down is skipped \
            | down model, model "A.", fallback model 2000 "B.", 0 respond \
            | model on fallback, heard "B."
          but is the last resort \
            | down model, model "A.", fallback model fails, 0 respond \
            | model on fallback, model, heard "A."
          an answer that breaks off is not said twice, and the next is the fallback's \
            | model "One. And" drops, fallback model "B.", 0 respond, 5000 respond, 40000 respond \
            | 0 model, 5000 model on fallback, 40000 model, heard "One. B. One."
          a tool runs once, though the round after it is retried \
            | tool book 100, model calls book / drops / "Done.", 0 respond \
            | model, run book, model, model, heard "Done."
          a barge-in ends the retries \
            | model busy 2000 / "Hi.", 0 respond, 500 cancel \
            | 0 model, 500 done#1 cancelled
          an agent of the user's own is never asked again \
            | agent drops, 0 respond \
            | ask, done#1 agent_failed
          """)
  void theModel(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a failure is retried \
            | agent "One.", synthesizer drops / 100, 0 respond \
            | 0 synthesize "One.", 100 synthesize "One.", heard "One."
          a later sentence is retried while the one before it plays \
            | agent "One. Two.", synthesizer 100 / half 100 drops / 100, 0 respond \
            | 100 caption "One.", 940 caption "Two.", heard "One. Two."
          a sentence that is lost does not end the reply \
            | agent "One. Two. Three.", synthesizer 100 / fails / 100, 0 respond \
            | failed synthesis_failed, done#1 completed "One. Three.", heard "One. Three."
          one that is cut while it plays is not said again \
            | agent "One. Two.", synthesizer half 300 drops / 100, 0 respond \
            | synthesize "One.", synthesize "Two.", failed synthesis_failed, \
              done#1 completed "Two."
          and speech over it is an overlap \
            | coordinator, sentences 8000, agent "One.", synthesizer half 300 drops, 0 respond, \
              1000 say 200 "Mm-hmm." \
            | no transcript
          its voice does not change \
            | agent "One. Two.", synthesizer half 300 drops, fallback synthesizer 100, 0 respond \
            | synthesize "One.", synthesize "Two." on fallback, failed synthesis_failed
          Retry-After still holds when the hedge fails otherwise \
            | remote synthesizer, agent "One.", synthesizer 4100 busy 2000 / 200 drops / 100, \
              0 respond \
            | 0 synthesize "One.", 4000 synthesize "One."
          audio that stops in mid-sentence is given up \
            | remote synthesizer, agent "One. Two.", synthesizer half never / 100, 0 respond \
            | 0 caption "One.", 5100 failed synthesis_failed, 5100 caption "Two."
          two in a row end the reply \
            | agent "One. Two. Three. Four.", synthesizer 100 / fails, 0 respond \
            | synthesize "One.", synthesize "Two.", synthesize "Three.", \
              done#1 synthesis_failed "One."
          silence is raced, and the fallback speaks the rest \
            | agent "One. Two.", synthesizer never / 100, fallback synthesizer 100, 0 respond \
            | 0 synthesize "One.", 1500 synthesize "One." on fallback, \
              1600 synthesize "Two." on fallback, heard "One. Two."
          a slow sentence is not raced while the one before it plays \
            | sentences 5000, agent "One. Two.", synthesizer 100 / 3000, fallback synthesizer 100, \
              0 respond \
            | synthesize "One.", synthesize "Two."
          """)
  void synthesis(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the tape is replayed to the fallback \
            | recognizer drops, fallback recognizer 100, 0 say "Hi." \
            | recognize 0-700, recognize 0-700, recognize 0-700 on fallback, transcript "Hi."
          silence is raced \
            | recognizer never, fallback recognizer 100, 0 say "Hi." \
            | 1000 recognize 0-700, 2500 recognize 0-700 on fallback, 2600 transcript "Hi."
          with no fallback, it is hedged \
            | remote recognizer, recognizer never / 100, 0 say "Hi." \
            | 5100 transcript "Hi."
          a time-out ends the hedge too \
            | remote recognizer, recognizer 10000 times-out, 0 say "Hi." \
            | 11000 failed recognition_failed
          a stream that gives no text is raced during speech \
            | streaming, recognizer never, fallback recognizer 100, 0 say 4000 "Hi there." \
            | 96 recognize 0-live, 2596 recognize 0-live on fallback, 4600 transcript "Hi there."
          or soon after it \
            | coordinator, streaming, recognizer never, fallback recognizer 100, 0 say 1000 "Hi." \
            | 96 recognize 0-live, 1956 recognize 0-live on fallback
          speech with no words gets a second opinion \
            | recognizer 100 "", fallback recognizer 100, 0 say 1000 "Hi." \
            | recognize 0-1200, recognize 0-1200 on fallback, transcript "Hi."
          and no third \
            | remote recognizer, 0 noise 1000 \
            | recognize 0-1200, recognize 0-1200, no transcript
          a cough gets none \
            | remote recognizer, 0 noise 300 \
            | recognize 0-500
          """)
  void recognition(String name, String story, String expected) {
    Timeline.check(story, expected);
  }
}
