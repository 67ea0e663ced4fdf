package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.InputState.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.turn.InputState;
import dev.antiphon.turn.InputState.Boundary;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.InterruptionClassifier.Label;
import dev.antiphon.turn.InterruptionClassifier.Verdict;
import dev.antiphon.turn.TurnSnapshot;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocalInterruptionTest {
  private static final String STATEMENT = "The train to Leeds is usually quiet.";

  private static Verdict classify(String assistant, String text, Boundary boundary, long millis)
      throws Exception {
    var state =
        new InputState(1, boundary, TurnSnapshot.State.DUAL, false, millis, UNKNOWN, UNKNOWN);
    return LocalClassifiers.interruption()
        .classify(new InterruptionClassifier.Request(text, assistant, List.of(), state));
  }

  private static Label label(String assistant, String text, long millis) throws Exception {
    return classify(assistant, text, Boundary.SENTENCE_END, millis).label();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          oh, that's really useful          | BACKCHANNEL
          听起来挺不错的                    | BACKCHANNEL
          you don't need to read the rest   | STOP
          等一下，我接个电话                | STOP
          I'd be grateful if you were quiet | STOP
          would you mind not talking        | STOP
          I need some peace and quiet       | STOP
          我想静一静                        | STOP
          我有点累，先别聊了                | STOP
          why don't you just stop talking   | STOP
          I wish you were quiet             | STOP
          I'm busy, could you keep quiet    | STOP
          can I have some silence           | STOP
          你能不说话吗                      | STOP
          我希望你不说话                    | STOP
          no, I said York                   | CORRECTION
          不是利兹，是约克                  | CORRECTION
          Yeah, but how much?               | INTERRUPT
          is that right                     | INTERRUPT
          stop, what time is it             | INTERRUPT
          wait, I need a window seat        | INTERRUPT
          don't tell my wife                | INTERRUPT
          别说了，查上海                    | INTERRUPT
          """)
  void freeWordingIsUnderstood(String text, Label expected) throws Exception {
    assertThat(label(STATEMENT, text, UNKNOWN)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"yes", "mm-hmm", "sounds good", "はい", "嗯", "好的"})
  void aShortAnswerToAQuestionIsNoBackchannel(String text) throws Exception {
    assertThat(label("Shall I book it? It is cheap.", text, 400)).isEqualTo(Label.INTERRUPT);
    assertThat(label("需要预订吗？", text, 400)).isEqualTo(Label.INTERRUPT);
    assertThat(label(STATEMENT, text, 400)).isEqualTo(Label.BACKCHANNEL);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Refund",
        "Billing",
        "Top",
        "Stock",
        "Nein",
        "No.",
        "Why?",
        "Louder.",
        "Friday.",
        "Four.",
        "Antiphon!",
        "Leeds?",
        "上海"
      })
  void aBriefWordThatIsNoBackchannelTakesTheFloor(String text) throws Exception {
    assertThat(label(STATEMENT, text, 400)).isIn(Label.INTERRUPT, Label.CORRECTION);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cancel", "no need", "不用了"})
  void aRefusalStopsAStatementButAnswersAQuestion(String text) throws Exception {
    assertThat(label(STATEMENT, text, UNKNOWN)).isEqualTo(Label.STOP);
    assertThat(label("Shall I keep it?", text, UNKNOWN)).isIn(Label.INTERRUPT, Label.CORRECTION);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a funny story please",
        "a happy one",
        "save it",
        "mute the TV",
        "stop your emails",
        "I need a quiet room",
        "why did you stop talking",
        "I need to talk to a person",
        "I don't want to talk to you",
        "stop talking and call Ann",
        "我要一个安静的房间",
        "别说英文",
        "手机静音",
        "不要打扰他",
        "hold on, my son is sick",
        "讲个好笑的",
        "简单点说",
        "讲清楚",
        "你记一下",
        "结束订单"
      })
  void aRequestInTheWordsOfARemarkOrAStopIsNotLost(String text) throws Exception {
    assertThat(label(STATEMENT, text, UNKNOWN)).isIn(Label.INTERRUPT, Label.CORRECTION);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "You're not speaking",
        "You stopped talking",
        "You are being quiet",
        "Sorry, you keep going silent",
        "Are you being quiet?",
        "Are you done with talking?",
        "Did you stop talking?",
        "Have you stopped talking?",
        "Why don't you talk",
        "Do you need a break?",
        "Do you want me to stop talking?",
        "Should I be quiet?",
        "Is the conversation over?",
        "I am not talking",
        "You were silent for a while",
        "You don't say anything",
        "So quiet",
        "好安静啊",
        "太安静了",
        "你不说话了吗",
        "你不说话了",
        "不说了吗",
        "你怎么不说话",
        "你是不是静音了",
        "你很安静",
        "你静音了",
        "我静音了",
        "你停了",
        "结束了吗"
      })
  void aQuestionOrRemarkAboutSilenceIsAnswered(String text) throws Exception {
    assertThat(label(STATEMENT, text, UNKNOWN)).isIn(Label.INTERRUPT, Label.CORRECTION);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Can we talk later?",
        "I'd like to talk later",
        "Let's continue this another time",
        "End the conversation",
        "Please end this chat",
        "This conversation is over",
        "结束对话",
        "请终止本次聊天",
        "对话结束吧",
        "下次再说",
        "我有点累，改天再聊吧"
      })
  void aRequestToTalkLaterOrToEndTheCallIsAnswered(String text) throws Exception {
    assertThat(label(STATEMENT, text, UNKNOWN)).isIn(Label.INTERRUPT, Label.CORRECTION);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Don't stop talking",
        "Do not be quiet",
        "Please don't leave me alone",
        "I don't want you to stop talking",
        "I don't need a break",
        "No need to be silent",
        "Stop being quiet",
        "不要静音",
        "停止静音",
        "别不说话",
        "不要保持沉默",
        "不用停止说话"
      })
  void aRequestNotToBeSilentIsNoStop(String text) throws Exception {
    assertThat(label(STATEMENT, text, UNKNOWN)).isNotEqualTo(Label.STOP);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          That is two tickets.     | three tickets | send three tickets
          I will charge your Visa. | Mastercard    | add a Mastercard
          您订的是两晚。           | 三晚          | 给我买三张票
          """)
  void anotherFactCorrectsUnlessItIsPartOfACommand(String assistant, String fact, String command)
      throws Exception {
    assertThat(label(assistant, fact, UNKNOWN)).isEqualTo(Label.CORRECTION);
    assertThat(label(assistant, command, UNKNOWN)).isEqualTo(Label.INTERRUPT);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"I", "that makes", "that's really", "stop", "be", "could you", "Mum", "停", "别"})
  void aPartialThatMayBecomeABackchannelOrAStopIsUncertain(String text) throws Exception {
    assertThat(classify(STATEMENT, text, Boundary.PARTIAL, UNKNOWN).label())
        .isEqualTo(Label.UNCERTAIN);
  }

  @Test
  void aPartialRequestInterruptsAtOnce() throws Exception {
    Verdict verdict = classify(STATEMENT, "yeah but how", Boundary.PARTIAL, 500);
    assertThat(verdict.label()).isEqualTo(Label.INTERRUPT);
    assertThat(verdict.confidence()).isGreaterThanOrEqualTo(0.8);
    assertThat(LocalClassifiers.interruption().isInstant()).isTrue();
  }
}
