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
                                    | when does the bank          | when does the bank open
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
