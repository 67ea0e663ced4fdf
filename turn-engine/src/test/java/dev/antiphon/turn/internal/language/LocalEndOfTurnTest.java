package dev.antiphon.turn.internal.language;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.InputState;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnSnapshot;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocalEndOfTurnTest {
  private static Result classify(String assistant, String text) throws Exception {
    List<TurnContext.Line> history =
        assistant == null
            ? List.of()
            : List.of(new TurnContext.Line(TurnSnapshot.Floor.ASSISTANT, assistant, false));
    var state = InputState.ofText(InputState.Boundary.SENTENCE_END, TurnSnapshot.State.LISTEN);
    return LocalClassifiers.endOfTurn()
        .classify(new EndOfTurnClassifier.Request(text, history, state));
  }

  @ParameterizedTest(name = "{1} / {2}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
                                    | I'd like to fly to          | I'd like to fly to Rome
                                    | a pizza and                 | a pizza and a salad
                                    | I'd like, um                | um, I'd like a taxi
                                    | I was talking to            | who are you talking to
                                    | what is the forecast for    | what is it for
                                    | can you turn on             | can you turn it on
                                    | I need                      | what do I need
                                    | what I need is              | tell me where it is
                                    | if it snows                 | if it snows wake me early
                                    | my number is 415 555        | my number is 415 555 0132
                                    | my email is ann at example  | my email is ann at example dot com
                                    | it's Weber, W E B           | it's Weber, W E B E R
          Will you join us?         | I'd like to bring           | I'd love to
          What's your phone number? | four one five               | four one five double five five oh one three two
          Say the five-digit code.  | one two three four          | one two three four five
                                    | 我想去                      | 我想去成都
                                    | 把空调                      | 把空调关掉
                                    | 如果下雪                    | 如果下雪就叫我
                                    | 虽然很远                    | 虽然很远但是便宜
                                    | 帮我买两张                  | 帮我买两张票
                                    | 查一下今天的                | 这是今天的
                                    | 请问你们的门店              | 请问你们的门店几点开门
                                    | 你能介绍一下这座城市        | 你能介绍一下这座城市吗
                                    | 我想知道怎么提高            | 我想知道怎么提高成绩
                                    | 我想看一本关于历史          | 我想看一本关于历史的书
                                    | 这场大雨造成了              | 这场大雨造成了损失
                                    | 我在做饭的过程中            | 我在做饭的过程中烫到了手
                                    | 有没有什么优                | 有没有什么优惠
          请告诉我您的手机号。      | 幺三八零零                  | 幺三八零零幺三八零零零
          """)
  void theWordsDecideWhateverPunctuationFollows(String assistant, String cut, String whole)
      throws Exception {
    for (String mark : List.of("", ".", "?", "。")) {
      assertThat(classify(assistant, cut + mark).status()).isEqualTo(Status.INCOMPLETE);
      assertThat(classify(assistant, whole + mark).status()).isEqualTo(Status.COMPLETE);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          When shall I remind you?   | when I get home
          Which fare would you like? | the cheapest
          What's the room number?    | four one five
          您要几张？                 | 我要两张
          您要哪个颜色？             | 红色的
          """)
  void aFragmentIsWholeOnlyAsAnAnswer(String question, String fragment) throws Exception {
    assertThat(classify(question, fragment).status()).isEqualTo(Status.COMPLETE);
    assertThat(classify("How can I help?", fragment).status()).isEqualTo(Status.INCOMPLETE);
  }

  @ParameterizedTest(name = "{1} / {2}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          What is your date of birth? | June 5th                      | June 5th, 1985
          What is your date of birth? | the twenty first of May       | the twenty first of May, ninety two
          Date of birth, please.      | June fifth nineteen           | June fifth nineteen eighty five
          Your name and birth date?   | I'm Ann, born June 5th        | I'm April and I'm forty
          Date of birth, please.      | 06 05                         | 06/05/1985
                                      | my date of birth is March 3rd | my birthday is March 3rd
          请问您的出生日期？          | 一九八五年六月                | 一九八五年六月五号
          Can you spell that?         | K as in king,                 | Kim, K as in king, I, M as in Mary
          Can you spell that?         | K for kilo, I for India       | K for kilo, I, N, G
          How do you spell it?        | K                             | K as in king, I, N, G
                                      | my number is 415 555          | my number is 415 555 0132
                                      | I'd like, um                  | I'd like a taxi
                                      | a pizza and                   | a pizza and a salad
                                      | 我要退货，因为                | 我要退货
          """)
  void dictationFillersAndConjunctionsAreSurelyUnfinished(
      String assistant, String cut, String whole) throws Exception {
    assertThat(classify(assistant, cut).status()).isEqualTo(Status.INCOMPLETE);
    assertThat(classify(assistant, cut).confidence()).isGreaterThanOrEqualTo(0.95);
    assertThat(classify(assistant, whole).status()).isEqualTo(Status.COMPLETE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"I need", "if it snows", "I was there...", "把空调"})
  void otherUnfinishedTextLeavesTheSoundItsVote(String text) throws Exception {
    assertThat(classify(null, text).status()).isEqualTo(Status.INCOMPLETE);
    assertThat(classify(null, text).confidence()).isBetween(0.8, 0.94);
  }

  @Test
  void itIsInstantConfidentAndNamed() throws Exception {
    assertThat(LocalClassifiers.endOfTurn().isInstant()).isTrue();
    assertThat(classify(null, "What time is it?").confidence()).isGreaterThanOrEqualTo(0.8);
    assertThat(classify(null, "What time is it?").source()).isEqualTo("local");
  }

  @Test
  void aTextWithNoWordsIsUncertain() throws Exception {
    assertThat(classify(null, "?!").status()).isEqualTo(Status.UNCERTAIN);
  }

  @Test
  void aVeryLongTextIsJudgedByItsEnd() throws Exception {
    String text = "I went there and it was shut. ".repeat(100_000);
    assertThat(classify(text, text + "So I want to").status()).isEqualTo(Status.INCOMPLETE);
  }
}
