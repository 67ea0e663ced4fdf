package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.InputState.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.InputState;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.InterruptionClassifier.Label;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnSnapshot;
import dev.antiphon.turn.internal.language.PhraseRules.Match;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The rules judge only English and Chinese, and other languages have short lists.
class LanguagesTest {
  private static InputState state(String language) {
    var boundary = InputState.Boundary.SENTENCE_END;
    return new InputState(1, boundary, TurnSnapshot.State.DUAL, false, 500, 256, UNKNOWN, language);
  }

  private static Label overlap(String language, String assistant, String text) throws Exception {
    var request = new InterruptionClassifier.Request(text, assistant, List.of(), state(language));
    return LocalClassifiers.interruption().classify(request).label();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''| ''                         | Quiero una cita para        | UNCERTAIN
          ''| ''                         | Ruf ihn bitte an.           | UNCERTAIN
          ''| ''                         | Ik wil graag een afspraak   | UNCERTAIN
          ''| ''                         | Я хочу записаться на        | UNCERTAIN
          ''| ''                         | 予約をしたいのですが        | UNCERTAIN
          ''| どちらまで行きますか。     | 東京                        | UNCERTAIN
          ''| Wann soll ich Sie anrufen? | Montag um                   | UNCERTAIN
          ''| When shall I call you?     | Monday um                   | INCOMPLETE
          ''| What is your name?         | José García                 | COMPLETE
          ''| ''                         | a flight to Los Angeles and | INCOMPLETE
          ''| ''                         | ¿Cuánto cuesta?             | COMPLETE
          ''| ''                         | كم السعر؟                   | COMPLETE
          de| ''                         | Montag um                   | UNCERTAIN
          en| ''                         | Las Vegas de la             | COMPLETE
          en| ''                         | 我想去                      | INCOMPLETE
          """)
  void theEndOfATurnIsJudgedOnlyInALanguageWithRules(
      String language, String assistant, String text, Status expected) throws Exception {
    var history = List.of(new TurnContext.Line(TurnSnapshot.Floor.ASSISTANT, assistant, false));
    var request = new EndOfTurnClassifier.Request(text, history, state(language));
    assertThat(LocalClassifiers.endOfTurn().classify(request).status()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          en | I see       | Stop.            | You too, bye!          | Wait, one more thing
          zh | 嗯嗯        | 停               | 好的，谢谢，再见       | 等等，还有一件事
          es | Ajá, claro  | Para, por favor  | Gracias, igualmente    | Gracias, una cosa más
          fr | D'accord    | Arrêtez !        | Merci, au revoir       | Merci, et le prix
          de | Ja, genau   | Moment mal       | Danke, Ihnen auch      | Nein
          pt | Tá bom      | Chega            | Obrigada, tchau        | Não
          it | Ho capito   | Un attimo        | Grazie, altrettanto    | Grazie, ma quando
          ru | Да, понятно | Подождите        | Спасибо, до свидания   | Нет
          ja | はいはい    | やめてください   | ありがとうございました | いいえ
          ko | 네, 맞아요  | 잠깐만요         | 네, 감사합니다         | 아니요
          hi | जी हाँ      | रुकिए            | धन्यवाद, आपको भी       | नहीं
          ar | حسناً       | توقف من فضلك     | شكراً، مع السلامة      | لا
          """)
  void eachLanguageHasItsPhrasesWhetherOrNotItIsNamed(
      String code, String backchannel, String stop, String farewell, String request)
      throws Exception {
    for (String language : List.of(code, "")) {
      assertThat(PhraseRules.match(backchannel, language)).isEqualTo(Match.BACKCHANNEL);
      assertThat(PhraseRules.match(stop, language)).isEqualTo(Match.AMBIGUOUS_STOP);
      assertThat(PhraseRules.match(request, language)).isEqualTo(Match.NONE);
      assertThat(overlap(code, "", stop)).isEqualTo(Label.STOP);
      assertThat(overlap(language, "", request)).isIn(Label.INTERRUPT, Label.CORRECTION);
      assertThat(PhraseRules.isFarewell(farewell, language)).isTrue();
      assertThat(List.of(backchannel, stop, request, farewell + " " + request, ""))
          .noneMatch(text -> PhraseRules.isFarewell(text, language));
    }
  }

  @Test
  void aWordOfTwoLanguagesIsReadInTheCallsOwn() throws Exception {
    assertThat(overlap("", "I can help with your phone.", "SIM")).isEqualTo(Label.INTERRUPT);
    assertThat(overlap("", "Eu posso ajudar com isso.", "Sim")).isEqualTo(Label.BACKCHANNEL);
    assertThat(overlap("", "Eu posso ajudar com isso.", "Um")).isEqualTo(Label.INTERRUPT);
    assertThat(overlap("it", "", "Fine")).isEqualTo(Label.INTERRUPT);
    assertThat(overlap("nl", "", "Mm-hmm")).isEqualTo(Label.BACKCHANNEL);
  }

  @ParameterizedTest
  @ValueSource(strings = {"?", "？", "؟", "\u037e"})
  void aQuestionMarkOfAnyScriptMakesABackchannelAnAnswer(String mark) throws Exception {
    assertThat(overlap("ar", "هل تريد الحجز" + mark, "نعم")).isEqualTo(Label.INTERRUPT);
    assertThat(overlap("ar", "تم الحجز.", "نعم" + mark)).isEqualTo(Label.INTERRUPT);
  }
}
