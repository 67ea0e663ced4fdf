package dev.antiphon.internal.call.core;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// When a call tells the journal of what.
class JournalRecordsTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the text at once, and then each sentence \
            | agent "One. Two.", 0 respond \
            | 0 stored text:"One. Two.", 1091 stored sentence:"One.", \
              2091 stored reply:"One. Two."
          though nothing else happens \
            | agent "First of all. Next" never, 0 respond, 3000 hang-up \
            | 1091 stored sentence:"First of all.", 3000 stored cut:"First of all.", \
              3000 stored part:"First of all. Next"
          a later truncate is a further record \
            | agent "One. Two.", 0 respond, 3000 truncate #1 1500 \
            | stored text:"One. Two.", stored sentence:"One.", stored reply:"One. Two.", \
              stored cut:"One."
          """)
  void aReplyIsRecordedAsItIsHeard(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          when the text is whole \
            | agent 100 "Hi." counts 7 3, 0 respond \
            | 100 tokens 7 3
          at a cancel \
            | agent counts 7 3 never, 0 respond, 500 cancel \
            | 500 tokens 7 3
          after a cancel \
            | agent 600 counts 7 3, 0 respond, 500 cancel \
            | 600 tokens 7 3
          at the call's end \
            | agent counts 7 3 never, 0 respond, 500 hang-up \
            | 500 tokens 7 3
          after it, if they were on their way \
            | inbox-delay 50, agent 430 counts 7 3, 0 respond, 500 hang-up \
            | 530 tokens 7 3
          a service's, after a cancel \
            | service, agent "One." 500 counts 7 3, 0 say "Hi.", 1200 cancel, 3000 hang-up \
            | 3000 tokens 7 3
          a service's, after the call's end \
            | service, inbox-delay 50, agent 880 counts 7 3, 0 say "Hi.", 2000 hang-up \
            | 2030 tokens 7 3
          """)
  void everyTokenIsRecorded(String name, String story, String expected) {
    Timeline.check(story, expected);
  }
}
