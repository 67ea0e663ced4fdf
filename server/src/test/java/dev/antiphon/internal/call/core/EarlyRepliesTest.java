package dev.antiphon.internal.call.core;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Speech ends at 500, and its text comes at 856.
class EarlyRepliesTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          it plays the moment the turn is committed \
            | sound 10, 0 say "What time is it?" \
            | 856 ask "What time is it?", 1500 committed, 1500 created#1, \
              1500 caption "You said: What time is it?"
          with slow stages it is no later than with no wait at all \
            | sound 90, recognizer 300, agent 200 "Noon.", 0 say "What time is it?" \
            | 1356 caption "Noon."
          it is dropped unseen if the caller goes on \
            | sound 10 / 90, 0 say "Book a table.", 1200 say "For two." \
            | ask "Book a table.", ask "Book a table. For two.", committed, created#1, \
              stored text:"You said: Book a table. For two.", \
              stored sentence:"You said: Book a table.", \
              stored reply:"You said: Book a table. For two."
          its tool waits for the commit \
            | sound 10, tool book 100, agent calls book / "Done.", 0 say "Book a table." \
            | 1500 committed, 1500 run book
          and never runs if it is dropped \
            | sound 10 / 90, tool book 100, agent calls book / "Fine.", 0 say "Book a table.", \
              1200 say "No." \
            | no run, heard "Fine."
          nor does its hang-up end the call \
            | sound 10 / 90, agent hangs-up "Bye." / "Fine.", 0 say "That is all.", \
              1200 say "Wait." \
            | heard "Fine."
          but does once it has played \
            | sound 10, agent hangs-up "Bye.", 0 say "That is all." \
            | 1500 committed, 2501 end agent_hung_up
          a hang-up from elsewhere is not dropped with it \
            | sound 10 / 90, 0 say "Book a table.", 1000 agent-hangs-up, 1200 say "For two." \
            | 1000 end agent_hung_up
          what it cost is recorded \
            | sound 10 / 90, agent counts 30 5 "A." / "B.", 0 say "Book a table.", 1200 say "No." \
            | tokens 30 5
          it is made again if the conversation has changed \
            | sound 10, 0 say "What time is it?", 1000 type "Typed." \
            | ask "What time is it?", ask "Typed. What time is it?"
          """)
  void anAnswerIsMadeDuringTheWait(String name, String story, String expected) {
    Timeline.check("coordinator, replies-early, " + story, expected);
  }

  @Test
  void anAgentThatHasNotOptedInIsAskedAtTheCommit() {
    Timeline.check(
        "coordinator, sound 10, 0 say \"What time is it?\"", "1500 ask \"What time is it?\"");
  }
}
