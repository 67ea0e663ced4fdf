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
          我有点累，改天再聊吧              | STOP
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
  @ValueSource(strings = {"yes", "mm-hmm", "sounds good", "Claro", "嗯", "好的"})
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
