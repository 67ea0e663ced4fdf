package dev.antiphon.internal.call.core;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The caller speaks while a response is being made or played.
class BargeInTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a cough over one reply does not lose the turn that waits behind it \
            | agent "One." 3000 "Two." / "Yes.", 0 say 1000 "Well?", 300 respond, 2000 noise \
            | ask, ask cut:"One." "Well?"
          playback is stopped before the client is told of the speech \
            | agent "One. Two.", 0 respond, 500 noise \
            | 596 silenced, 596 started, 596 done#1 interrupted ""
          history holds only the sentences that were heard \
            | agent "One. Two. Three." / never, 0 respond, 1500 say "Wait." \
            | 0 ask, 2600 ask cut:"One." "Wait.", heard "One."
          a sentence that was sent whole and not heard out is not among them \
            | agent "One. Two." / never, 0 respond, 1900 say "Wait." \
            | 0 ask, 3000 ask cut:"One." "Wait.", heard "One."
          nor is one whose news comes after the stop \
            | inbox-delay 150, agent "One. Two." / never, 0 respond, 2050 say "Wait.", \
              9000 hang-up \
            | 150 ask, 2296 done#1 interrupted "One.", 3450 ask cut:"One." "Wait.", \
              heard "One."
          a reply cut before any audio leaves no trace, and its stages are stopped \
            | agent "One. Two. And" never / never, synthesizer never, 0 say "Hi.", \
              2000 say "Hello?", 9000 cancel \
            | 1100 ask "Hi.", 2096 gave-up playback, 2096 gave-up agent, 2096 gave-up synthesis, \
              3100 ask "Hi. Hello?", 9000 gave-up agent
          what a stage says after its end is dropped \
            | cancel-ignored, agent 1000 "Late.", 0 respond, 500 noise 5000, 2000 hang-up \
            | 596 done#1 interrupted, no synthesize
          speech that may not interrupt is held back, and answered afterwards \
            | no-barge-in, sentences 3000, agent "Hello.", 0 respond, 500 say "Hi." \
            | 0 ask, 2920 done#1 completed "Hello.", 3101 started, 3101 committed, \
              3101 ask reply:"Hello." "Hi.", 6021 done#2 completed "Hello."
          a turn that joins a waiting answer is not answered again after a cough \
            | no-barge-in, sentences 3000, agent "Hello.", recognizer 100 / 3000 / 100, \
              0 respond, 200 say "One.", 1400 say "Two.", 4500 noise 2500 \
            | ask, ask reply:"Hello." "One. Two."
          """)
  void speechInterrupts(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  /// Some clients cancel the reply when they are told of speech, and by then the next response may
  /// have started. Here it has, since the question comes all at once.
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          an unnamed one is for the response that just yielded \
            | 3000 cancel \
            | done#1 interrupted "One.", refused nothing_to_cancel, done#2 completed "Noon."
          so is a second, as LiveKit sends \
            | 3000 cancel, 3000 cancel \
            | done#1 interrupted "One.", refused nothing_to_cancel, refused nothing_to_cancel, \
              done#2 completed "Noon."
          until a round trip has passed \
            | 3400 cancel \
            | done#1 interrupted "One.", done#2 cancelled ""
          a named one is for the response that it names \
            | 3000 cancel #2 \
            | done#1 interrupted "One.", done#2 cancelled
          a button stops whatever is running \
            | 3000 stop-reply \
            | done#1 interrupted "One.", done#2 cancelled
          """)
  void aCancelComesLate(String name, String story, String expected) {
    String bargeIn =
        """
        agent "One. Two. " never / 200 "Noon.", 0 respond, sentences 2000, \
        2800 upload "What time is it?", 2800 upload-silence 800, \
        """;
    for (String listener : List.of("coordinator, ", "by-silence, ")) {
      Timeline.check(listener + bargeIn + story, expected);
    }
  }
}
