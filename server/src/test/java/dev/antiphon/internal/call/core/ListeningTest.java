package dev.antiphon.internal.call.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.media.Chunk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// From the caller's audio to a committed turn.
class ListeningTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a turn is answered in order \
            | 1000 say "Hi." \
            | 1096 started, 2000 recognize 700-1700, 2100 stopped, 2100 committed, \
              2100 transcript "Hi.", 2100 created#1, 2200 message#1, \
              2300 caption "You said: Hi.", 3140 done#1 completed "You said: Hi."
          a breath does not end it \
            | 0 say "Good", 900 say "morning." \
            | 96 started, 1900 recognize 0-1600, 2000 transcript "Good morning."
          a streaming recogniser's text comes during speech \
            | streaming, 0 say 1000 "Good morning." \
            | 96 recognize 0-live, 696 partial "Good", 1196 partial "Good morning.", \
              1600 transcript "Good morning."
          speech whose audio simply stops is still answered \
            | 0 say 600 "Hi.", 600 mute \
            | 2600 recognize 0-600, 2700 ask "Hi."
          a sound with no words commits nothing \
            | 0 noise \
            | 96 started, 1100 stopped, no committed, no created
          a file's turns are answered together \
            | 0 upload "One.", 0 upload-silence 800, 0 upload "Two.", 0 upload-silence 800 \
            | 100 transcript "One.", 100 transcript "Two.", 100 ask "One. Two."
          a client that commits a file despite detection gets one answer \
            | 0 upload "One.", 0 upload-silence 700, 0 upload "Two.", 0 commit, 0 respond \
            | 0 created#1, 100 ask "One. Two."
          a turn that the client ends is answered once with the speech that follows it \
            | recognizer 1000 / 100, 0 say "One.", 600 end-turn, 1000 say 1000 "Two." \
            | ask "One. Two."
          a cleared turn is forgotten \
            | recognizer never / 100, 0 say "No.", 1100 clear, 9000 say "Yes." \
            | 1100 gave-up recognition, 1100 cleared, 10100 ask "Yes."
          a change of detection in mid-speech keeps the speech \
            | coordinator, 0 say 1000 "Good morning.", 500 configure by-silence \
            | 96 started, 1600 transcript "Good morning."
          nobody keeps the floor after a switch to push-to-talk \
            | 0 say 1000 "Hi.", 400 configure push-to-talk \
            | 96 floor listen, 400 floor idle
          nor after a change of detection while text is awaited \
            | recognizer 1000, 0 say "Hi.", 1200 configure no-answers \
            | 96 floor listen, 1000 floor speak, 1200 floor idle
          a recogniser that hangs on audio that is never committed is given up \
            | stall-limit 1000, recognizer never, 0 say 1000 "Hi.", 400 configure push-to-talk \
            | 1800 timed-out recognition
          """)
  void silenceEndsATurn(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the commit is at once, and the response waits for the text \
            | push-to-talk, recognizer 700, 0 say "Hi.", 500 commit, 500 respond \
            | 500 committed, 500 created#1, 1200 transcript "Hi.", 1200 ask "Hi.", no started
          a clear drops the audio, and 50 ms is too little to commit \
            | push-to-talk, 0 say 300 "No.", 300 clear, 300 say 50 "Oh", 350 commit, \
              350 say 450 "yes.", 800 commit \
            | 350 refused nothing_to_commit, 800 recognize 300-800, 900 transcript "Oh yes."
          a turn that cannot be transcribed is not answered \
            | push-to-talk, recognizer 100 fails, 0 say "Hi.", 500 commit, 500 respond \
            | 600 untranscribed, 600 done#1 recognition_failed, no ask
          an ended turn is answered if it holds words \
            | push-to-talk, 0 noise, 500 end-turn, 1000 say "Hi.", 1500 end-turn \
            | 1600 created#1, 1600 ask "Hi."
          but not again because its answer failed \
            | agent fails, 0 say "Hi.", 3000 end-turn \
            | ask "Hi.", refused nothing_to_commit
          a typed turn that takes the id of an out-of-band reply is not replaced by it \
            | 0 respond out-of-band, 200 type 1 "Mine.", 5000 respond \
            | ask, ask "Mine."
          a clear calls that answer off \
            | push-to-talk, 0 say "Hi.", 500 end-turn, 550 clear \
            | 600 transcript "Hi.", no created
          """)
  void theClientEndsATurn(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a dropped attempt is repeated unseen \
            | recognizer 100 drops / 100, 0 say "Hi." \
            | 1000 recognize 0-700, 1200 recognize 0-700, 1300 transcript "Hi."
          but only twice \
            | recognizer 100 drops, 0 say "Hi." \
            | 1000 recognize 0-700, 1200 recognize 0-700, 1700 recognize 0-700, \
              1800 failed recognition_failed
          a refusal is reported, and the next turn works \
            | recognizer 100 fails / 100, 0 say "Hi.", 2000 say "Again." \
            | 1100 failed recognition_failed, 3100 ask "Again."
          a recogniser that never answers is given up on \
            | push-to-talk, stall-limit 1000, recognizer never, 0 say "Hi.", 500 commit, \
              500 respond \
            | 2000 done#1 recognition_failed
          """)
  void recognitionFails(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a late final is still waited for, and the client never knows \
            | recognizer 15000, 0 say "What time is it?" \
            | recognize 0-700, discard final_timeout, ask "What time is it?"
          it is answered once with the speech that has begun meanwhile \
            | recognizer 14000 / 100, 0 say "What time is it?", 10000 say 6000 "In Paris." \
            | ask "What time is it? In Paris."
          if it never comes the client is told, and the next turn works \
            | recognizer never / 100, 0 say "Hello?", 60000 say "Who is it?" \
            | failed recognition_failed, ask "Who is it?"
          a batch attempt that drops at a stop is repeated \
            | recognizer 100 drops / 100, 0 say "What time is it?" \
            | 756 recognize 0-700, 956 recognize 0-700, 1056 transcript "What time is it?"
          a stream that stalls in mid-speech is reopened from the first sample \
            | streaming, recognizer never / 100, 0 say 12000 "Hello?" \
            | 96 recognize 0-live, 10096 recognize 0-live, 12356 transcript "Hello?"
          a reopened stream that hears the same words again is no news \
            | streaming, 0 say "Hello?", 500 noise 60000 \
            | 696 partial "Hello?", 20796 transcript "Hello?"
          a file that goes up at the speed of speech is not started over \
            | streaming, recognizer 29000, 0 upload 30000 "All of it.", 0 upload-silence 700 \
            | recognize 0-live, discard final_timeout, transcript "All of it."
          speech that stops just before it is cut leaves no stale start for the next \
            | recognizer 3000 / 100, 0 say 29770 "One.", 32000 say "Two." \
            | recognize 0-30000, recognize 31700-32700
          a long gap in a file divides its turns and loses nothing \
            | 0 upload "One.", 0 upload-silence 8000, 0 upload "Two.", 0 upload-silence 1000 \
            | transcript "One.", transcript "Two."
          """)
  void theCoordinatorRecovers(String name, String story, String expected) {
    Timeline.check("coordinator, " + story, expected);
  }

  @Test
  void aFailureGivesTheClientItsCode() {
    CallSimulator call = Timeline.run(new CallSimulator(), "recognizer fails, 0 say \"Hi.\"");

    assertThat(call.observed(CallEvent.Failed.class).getFirst().problem().message())
        .contains("invalid_api_key", "call_1");
  }

  @Test
  void theStartOfSpeechIncludesThePrefixPadding() {
    CallSimulator call = Timeline.run(new CallSimulator(), "1000 say \"Hi.\"");

    assertThat(call.observed(CallEvent.SpeechStarted.class).getFirst().audioStartMillis())
        .isEqualTo(700);
  }

  @Test
  void recordingsCannotPileUpBehindARecogniserHoweverShortTheyAre() {
    var call = new CallSimulator().start();
    var click = new Chunk.Audio(CallSimulator.FORMAT, new byte[2]);
    call.stages.recognizer = () -> SimulatedStages.Answer.NEVER;
    for (int i = 0; i < 730; i++) {
      var item = new Item.Message("item" + i, Item.Role.USER, true, null, Item.Status.COMPLETED);
      call.submit(new Command.AddItem(item, null, click));
    }
    call.runFor(1);

    assertThat(call.effects(Effect.RecognizeClip.class)).hasSize(2);
    assertThat(call.observed(CallEvent.Refused.class))
        .hasSize(9)
        .allMatch(refused -> refused.problem().kind() == Problem.Kind.LIMIT_EXCEEDED);
  }
}
