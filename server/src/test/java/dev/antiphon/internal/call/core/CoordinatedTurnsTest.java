package dev.antiphon.internal.call.core;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The coordinator in a call, with its built-in classifiers. Each story is told with a batch
/// recogniser and with a streaming one.
class CoordinatedTurnsTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a backchannel leaves it playing \
            | 1000 say "Mm-hmm." \
            | discard backchannel, no started, no silenced, \
              heard "The miller woke. He ground the corn."
          a sound with no words pauses it, and loses no word \
            | 1000 noise 1000 \
            | pause overlap, paused, resume no_text, resumed, discard no_text, no started, \
              heard "The miller woke. He ground the corn."
          nor with a client that pauses at once \
            | client-pauses, 1000 noise 1000 \
            | paused, resumed, no silenced, heard "The miller woke. He ground the corn."
          its echo is no turn \
            | 600 say 1500 "The miller woke." \
            | discard echo, no started, heard "The miller woke. He ground the corn."
          "stop" silences it and starts nothing \
            | 1000 say "Stop." \
            | created#1, started, done#1 interrupted "", discard stop, no committed
          "stop" and a request gets an answer \
            | 1000 say 1200 "Stop, what time is it?" \
            | ask, done#1 interrupted "", ask "Stop, what time is it?", \
              done#2 completed "Very well."
          a request that arrives all at once is committed once \
            | 1000 upload 1000 "Cancel my order.", 1000 upload-silence 1000 \
            | done#1 interrupted "", transcript "Cancel my order.", \
              done#2 completed "Very well."
          a sound that outlasts it and comes to nothing is never mentioned \
            | recognizer 1000, 4900 noise 200 \
            | done#1 completed "The miller woke. He ground the corn.", discard no_text, \
              no started
          speech that goes on after it is mentioned before it stops \
            | 4900 say 5000 "Thanks.", 7000 hang-up \
            | done#1 completed "The miller woke. He ground the corn.", started, no stopped
          """)
  void theCallerSoundsOverAReply(String name, String story, String expected) {
    String reply =
        """
        agent "The miller woke. He ground the corn." / "Very well.", sentences 2500, 0 respond, \
        """;
    check(reply + story, expected);
  }

  /// Recognisers end an unfinished sentence with a full stop too.
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          before a name \
            | 0 say 1000 "I want to fly to.", 2200 say "Paris." \
            | ask "I want to fly to. Paris."
          in a list \
            | 0 say 1000 "I would like a coffee and.", 2200 say "a sandwich." \
            | ask "I would like a coffee and. a sandwich."
          in a number \
            | 0 say 1500 "My number is four one five.", 2700 say 900 "five five five.", \
              4800 say 1200 "two six seven one." \
            | ask "My number is four one five. five five five. two six seven one."
          and goes on while the server is late to hear it \
            | sound 10, recognizer 1200 / 100, 0 say 800 "Book a table.", 1150 lag 2000, \
              1200 say "For six." \
            | ask "Book a table. For six."
          words before a slow reply join its prompt \
            | agent never / "Very well.", 0 say 800 "Book a table.", 2500 say "For six." \
            | ask "Book a table.", done#1 interrupted, ask "Book a table. For six.", \
              done#2 completed "Very well."
          an early answer that the client commits keeps its words \
            | sentences 4000, agent "Shall I book it?", 0 respond, 3000 say "Yes.", 4000 commit \
            | transcript "Yes."
          a sound before the answer leaves the question answered once \
            | agent 800 "At nine.", 0 say 800 "When do you open?", 1400 noise 1000 \
            | started, ask "When do you open?", discard no_text, heard "At nine."
          """)
  void theCallerPauses(String name, String story, String expected) {
    check(story, expected);
  }

  @ParameterizedTest
  @CsvSource({"0, 1800", "1000, 2160", "60000, 4800"})
  void aLagPutsOffTheEndOfATurnByThreeSecondsAtMost(int lag, int committed) {
    Timeline.check(
        "coordinator, sound 10, 0 say 800 \"Book a table.\", 1150 lag " + lag,
        committed + " committed");
  }

  @Test
  void aLastWordThatOnlyTheFinalTextHasMakesNoSecondTurn() {
    Timeline.check(
        """
        coordinator, streaming, recognizer 400 "Yes, why not.", 0 say "Yes, why", \
        agent calls confirm / "Very well.", tool confirm 100""",
        """
        transcript "Yes, why not.", created#1, run confirm, heard "Very well."
        """);
  }

  @Test
  void aResponseThatDoesNotSeeATurnLeavesItToBeAnswered() {
    Timeline.check(
        """
        coordinator, streaming, recognizer 1000, 0 say "Book it.", 1500 noise 1000, \
        2700 greet "Hello."
        """,
        """
        ask "Book it." reply:"Hello."
        """);
  }

  @Test
  void speechWithNoAudioYetEndsWhenTheClientCommits() {
    Timeline.check(
        """
        coordinator, agent never, 0 respond, 100 say 20000 "On and on.", 10000 mute, \
        11500 commit""",
        "started, stopped, started, stopped, refused nothing_to_commit");
  }

  private static void check(String story, String expected) {
    Timeline.check("coordinator, " + story, expected);
    Timeline.check("coordinator, streaming, " + story, expected);
  }
}
