package dev.antiphon.internal.call.core;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Calls with a speech-to-speech service, for which a story's recogniser and agent stand.
class RelayTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a turn is answered unasked \
            | service, 0 say "Hi." \
            | 96 started, 1100 stopped, 1100 committed, 1100 transcript "Hi.", 1200 created#1, \
              2040 done#1 completed "You said: Hi."
          speech stops the audio before it is announced, and history keeps nothing of a cut reply \
            | service, sentences 5000, 0 greet "Welcome.", 1000 noise \
            | 1096 silenced, 1096 started, 1096 done#1 interrupted ""
          a translator talks on, and its client is not told of speech \
            | translator, sentences 3000, agent "Salut.", 0 say "Hi.", 2000 noise \
            | done#1 completed "Salut.", no started, no silenced
          a pushed turn's reply waits for the client's request \
            | service, push-to-talk, agent "Yes.", 0 say "Hi.", 500 commit, 2000 respond \
            | 500 committed, 600 transcript "Hi.", 2000 created#1, 2000 caption "Yes."
          a cancelled turn's reply does not play when push-to-talk ends \
            | service, cancel-ignored, push-to-talk, agent 1000 "No.", 0 say "Hi.", 500 end-turn, \
              700 cancel, 3000 configure by-silence \
            | 700 done#1 cancelled, no caption
          a cancel reaches the service \
            | service, agent "One." never, 0 say "Hi.", 1500 cancel \
            | 1500 done#1 cancelled "", 1500 cancel-service
          """)
  void theServiceTakesTurns(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a change of settings waits for a reply that has not begun \
            | service, agent 1000 "Yes.", 0 say "Well?", 1200 configure client-tool look \
            | 96 busy, 2940 done#1 completed "Yes.", 3101 idle
          a request that follows the speech gets its reply \
            | service, agent 1000 "Yes.", 0 say "Well?", 1200 respond \
            | 1200 created#1, 2940 done#1 completed "Yes."
          one with nothing to answer fails at once \
            | service, 0 respond \
            | 0 done#1 unsupported
          speech with no translation gets an empty response \
            | translator, push-to-talk, agent 100, 0 say "Hm.", 500 end-turn \
            | 700 done#1 completed
          so it does in text \
            | translator, push-to-talk, text-only, agent 100, 0 say "Hm.", 500 end-turn \
            | 700 done#1 completed
          a lost session fails the turn that it had \
            | service, agent never, 0 say "Hi.", 2000 session-lost \
            | 2000 done#1 service_failed
          a service that never answers is given up on \
            | service, stall-limit 1000, agent never, 0 type "Hi.", 0 respond \
            | 1000 done#1 service_failed
          a function call's result goes to the service \
            | service, client-tool look, agent calls look / "Yes.", 0 say "Well?", \
              2000 result "seen", 2000 respond \
            | 1100 called look, 1100 done#1 completed, 2000 answer-tool "seen", \
              2840 done#2 completed "Yes."
          a call that a barge-in kept from the client is not waited for \
            | service, sentences 60000, agent "One moment." calls look calls look, \
              0 say "Well?", 2000 result "seen", 3000 noise \
            | 1100 called look, 2000 answer-tool "seen", 3096 answer-tool error
          nor is one at the end of a truncated reply \
            | service, cancel-ignored, sentences 60000, \
              agent "One moment." 1000 calls look / never, 0 say "Well?", 1500 truncate #1 0, \
              3000 say "Again." \
            | 96 started, 1500 cancel-service, 2100 answer-tool error, 3096 started, no called
          """)
  void nobodyIsLeftWaiting(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  /// LiveKit's two unnamed cancels for a barge-in may arrive after the service has begun its
  /// answer.
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          unnamed ones leave the answer alone \
            | 1300 cancel, 1300 cancel \
            | done#1 interrupted "", refused nothing_to_cancel, refused nothing_to_cancel, \
              done#2 completed "Yes.", no cancel-service
          though a button does not \
            | 1300 stop-reply \
            | done#1 interrupted "", done#2 cancelled "", cancel-service
          """)
  void aCancelComesLate(String name, String story, String expected) {
    String bargeIn =
        """
        service, sentences 30000 / 800, agent "Yes.", 0 greet "Welcome.", \
        1000 upload "Hello?", 1000 upload-silence 600, \
        """;
    Timeline.check(bargeIn + story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a service that takes text is prompted \
            | service, idle-timeout 2000, agent "Hello?", 0 greet "Welcome.", 4500 hang-up \
            | 3001 idle-timeout, 3001 committed, 3001 prompt-service, heard "Welcome. Hello?"
          with any other, only the client is told \
            | service-without-text, idle-timeout 2000, 0 greet "Welcome." \
            | 0 created#1, 3001 idle-timeout, 3001 committed, no prompt-service
          speech starts the time anew \
            | service-without-text, idle-timeout 2000, 0 greet "Welcome.", 2000 noise \
            | 5100 idle-timeout
          an answer that is owed stops it \
            | service-without-text, idle-timeout 2000, agent 5000 "Yes.", 0 say "Hi." \
            | 9101 idle-timeout
          """)
  void theCallerIsSilent(String name, String story, String expected) {
    Timeline.check(story, expected);
  }
}
