package dev.antiphon.internal.call.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// What a caller hears when a turn is slow, fails, or does not end.
class DeadAirTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the model's failure is apologised for, and the agent is told \
            | telephone, model fails / "Yes.", 0 say "Hi.", 4000 say "Well?" \
            | ask "Hi.", caption "Sorry, something went wrong. Could you say that again?", \
              ask "Hi." note reply:"Sorry, something went wrong. Could you say that again?" "Well?", \
              caption "Yes."
          so is the synthesiser's \
            | telephone, synthesizer fails, 0 say "Hi." \
            | 1200 caption "Sorry, something went wrong. Could you say that again?"
          and the recogniser's, without the turn manager's wait for text \
            | coordinator, telephone, recognizer fails, 0 say "Hi." \
            | 756 failed recognition_failed, \
              756 caption "Sorry, something went wrong. Could you say that again?"
          and in push-to-talk \
            | push-to-talk, telephone, recognizer fails, 0 say "Hi.", 600 end-turn \
            | untranscribed, caption "Sorry, something went wrong. Could you say that again?"
          the apology follows what was said \
            | telephone, model "One. And" drops, 0 respond \
            | heard "One. Sorry, something went wrong. Could you say that again?"
          a client gets the error alone \
            | model fails, 0 say "Hi." \
            | done#1 agent_failed, no caption
          the third in a row ends the call \
            | telephone, model fails, 0 say "A.", 4000 say "B.", 8000 say "C." \
            | caption "Sorry, something went wrong. Could you say that again?", \
              caption "Sorry, something went wrong. Could you say that again?", \
              caption "Sorry, I cannot help right now. Please try again later. Goodbye.", \
              end turns_failed
          an answer starts the count again \
            | telephone, model fails / fails / "Yes." / fails, 0 say "A.", 4000 say "B.", \
              8000 say "C.", 12000 say "D." \
            | caption "Sorry, something went wrong. Could you say that again?", \
              caption "Sorry, something went wrong. Could you say that again?", caption "Yes.", \
              caption "Sorry, something went wrong. Could you say that again?"
          so does a model that keeps a caller waiting until they speak again \
            | telephone, slow-tool-ack 500, model never, 0 say "A.", 7000 say "B.", \
              14000 say "C.", 21000 say "D." \
            | ask "A.", ask "A." cut:"One moment." "B.", \
              ask "A." cut:"One moment." "B." cut:"One moment." "C.", \
              ask "A." cut:"One moment." "B." cut:"One moment." "C." cut:"One moment." "D.", \
              end turns_failed
          and a recogniser that always has more speech to fail on \
            | telephone, slow-tool-ack 500, recognizer 9000 fails, 0 say "A.", 7000 say "B.", \
              14000 say "C.", 21000 say "D." \
            | failed recognition_failed, failed recognition_failed, failed recognition_failed, \
              end turns_failed
          words that are lost during a reply are apologised for after it \
            | coordinator, telephone, sentences 5000, recognizer fails, agent "Yes.", 0 respond, \
              1000 say "No, stop." \
            | caption "Yes.", failed recognition_failed, \
              caption "Sorry, something went wrong. Could you say that again?"
          speech with no words is apologised for twice, and ends no call \
            | telephone, 0 noise 1000, 5000 noise 1000, 10000 noise 1000, 15000 noise 1000 \
            | caption "Sorry, something went wrong. Could you say that again?", \
              caption "Sorry, something went wrong. Could you say that again?"
          a cough is not \
            | telephone, 0 noise 300 \
            | no caption
          the language is the client's \
            | telephone, language de, model fails, 0 say "Hallo." \
            | caption "Entschuldigung, da ist etwas schiefgegangen. Können Sie das wiederholen?"
          or the agent's \
            | telephone, language de, agent-language es, model fails, 0 say "Hola." \
            | caption "Lo siento, ha habido un problema. ¿Puede repetirlo?"
          or that of the caller's script \
            | telephone, model fails, 0 say "你好。" \
            | caption "抱歉，刚才出了点问题。请您再说一遍好吗？"
          """)
  void aFailedTurn(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the model's is filled \
            | slow-tool-ack 500, model 5000 "Yes.", 0 respond \
            | 2000 caption "One moment.", 5100 caption "Yes.", \
              5940 done#1 completed "One moment. Yes."
          once, though a slow tool follows \
            | slow-tool-ack 500, tool book 3000, model 3000 calls book / "Yes.", 0 respond \
            | heard "One moment. Yes."
          not if a fallback answers in time \
            | slow-tool-ack 500, model never, fallback model 300 "B.", 0 respond \
            | heard "B."
          nor if fillers are off \
            | model 5000 "Yes.", 0 respond \
            | heard "Yes."
          a telephone caller's is filled in mid-reply too \
            | telephone, slow-tool-ack 500, model "Sure. " 7000 "Yes.", 0 respond \
            | heard "Sure. One moment. Yes."
          but not a pause that an agent makes by itself \
            | telephone, slow-tool-ack 500, agent "Breathe. " 7000 "Out.", 0 respond \
            | heard "Breathe. Out."
          nor once the reply has been given up \
            | telephone, slow-tool-ack 500, agent "One. Two. And" never, synthesizer 1000 fails, \
              0 respond \
            | 2000 caption "Sorry, something went wrong. Could you say that again?"
          a recording fills the synthesiser's \
            | telephone, remote synthesizer, slow-tool-ack 500, agent "Yes.", synthesizer 10000 times-out, 0 respond \
            | 2200 caption "One moment.", 7200 caption "One moment.", \
              10000 caption "Sorry, something went wrong. Could you say that again?"
          and the recogniser's, whose words are then no interruption \
            | coordinator, telephone, slow-tool-ack 500, recognizer 2500, 0 say "Yes." \
            | caption "One moment.", ask "Yes.", caption "You said: Yes."
          nor answered twice \
            | push-to-talk, telephone, slow-tool-ack 500, recognizer 2500, agent 700 fails, \
              0 say "Yes.", 600 end-turn, 700 configure by-silence, 3200 respond \
            | ask "Yes."
          nor lost in push-to-talk \
            | push-to-talk, telephone, slow-tool-ack 500, recognizer 2500, 0 say "Yes.", \
              600 end-turn \
            | caption "One moment.", ask "Yes.", caption "You said: Yes."
          """)
  void aLongWait(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          at a barge-in \
            | timed-words, sentences 4000, agent "It is at noon." / never, 0 respond, \
              2200 say "When?" \
            | ask, ask cut:"It is" "When?"
          after whole sentences \
            | timed-words, sentences 2000, agent "Yes. Two, three, four, five." / never, \
              0 respond, 3100 say "Stop." \
            | ask, ask cut:"Yes. Two, three," "Stop."
          by the client's own figure \
            | timed-words, sentences 4000, agent "It is at noon.", 0 respond, \
              3500 truncate #1 1200 \
            | stored text:"It is at noon.", stored cut:"It"
          in a sentence that the synthesiser cut \
            | timed-words, sentences 4000, agent "It is at noon. Yes.", \
              synthesizer half 300 drops / 100, 0 respond \
            | failed synthesis_failed, done#1 completed "It is Yes."
          """)
  void historyIsExactToTheWord(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 300})
  void anEndlessAnswerEndsAtASentenceAfterAMinute(int gapMillis) {
    CallSimulator call =
        Timeline.run(
            new CallSimulator(), "sentences 3000, model rambles " + gapMillis + ", 0 respond");
    assertThat(call.observed(CallEvent.ResponseDone.class))
        .map(CallEvent.ResponseDone::outcome)
        .containsExactly(CallEvent.Outcome.TOKEN_LIMIT);
    assertThat(call.playback.sentences()).hasSizeBetween(20, 22).allMatch(each -> each.wasHeard(0));
  }

  @Test
  void aLongAnswerThatHasAnEndIsSaidWhole() {
    var call = new CallSimulator();
    call.stages.agent =
        (_, reply) -> reply.say("And so it goes on, as it did before that time. ".repeat(90));
    Timeline.run(call, "0 respond");
    assertThat(call.playback.sentences()).hasSizeGreaterThanOrEqualTo(90);
  }
}
