package dev.antiphon.media.internal.text;

import static dev.antiphon.media.internal.text.Splits.assertSpoken;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SentenceLanguagesTest {

  /// The text is the row without its cuts.
  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '§',
      textBlock =
          """
          bn | আমি ভালো আছি।¦আপনি কেমন আছেন?
          ur | میں ٹھیک ہوں۔¦آپ کیسے ہیں؟¦شکریہ
          hy | Ես լավ եմ։¦Շնորհակալություն:¦Այո
          am | ደህና ነኝ።¦አንተስ፧¦እሺ
          my | နေကောင်းပါတယ်။¦ကျေးဇူး
          el | Τι κάνεις;¦Καλά.¦Ναι
          ja | ３．５です．¦はい｡¦どうぞ
          hi | 𑄃𑄬𑅁¦ठीक है॥¦हाँ
          es | Hoy viene la Dra. Ruiz.¦Yo también.¦Vive en la Avda. Sur.
          es | Bien.¦Vamos al mar.¦Son las 12.¦¿Vienes?
          de | Wir öffnen am 12. Mai.¦Es ist 2030.¦Gut.
          de | Er sagte: „Ja.“¦Dann ging er.
          fr | Voici M. Roy.¦« Quoi ? »¦Rien.
          ru | Это проф. Иванов.¦Он живёт на ул. Мира.
          pt | A Dra. Lima chegou.¦Obrigado.
          en | OK.¦Booking it for Maj. Lee and Pvt. Ng.¦Done.
          en | It is the end.¦Come on Mon. Dec. 5.¦It is 12.¦May I go?
          """)
  void splitsWhetherOrNotTheLanguageIsKnown(String language, String cuts) {
    assertSpoken(language, cuts.replace('¦', ' '), cuts);
    assertSpoken("", cuts.replace('¦', ' '), cuts);
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          de | Im 3. Stock, z. B. Raum 4, bzw. dort ca. 5 Tage.¦Die sog. Halle ist zu.
          it | Chiami il dott. Rossi.¦Grazie.
          pl | To jest 3. piętro, np. tutaj.¦Dobrze.
          nl | Vraag Dr. Smit, bijv. morgen.¦Goed.
          en | Thanks, Ben.¦Booking it now.
          xx | One.¦Two.
          """)
  void usesTheCallsLanguage(String language, String cuts) {
    assertSpoken(language, cuts.replace('¦', ' '), cuts);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"আমি ভালো আছি।", "میں ٹھیک ہوں۔", "Ես լավ եմ։", "هذا سؤال جيد جدا يا صديقي،"})
  void aMarkWithOneMeaningNeedsNothingAfterIt(String soFar) {
    var spoken = new ArrayList<String>();

    new SentenceSplitter(200, true, "").add(soFar, segment -> spoken.add(segment.spoken()));

    assertThat(spoken).containsExactly(soFar);
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource({
    "pt, Fale com o Sr. Luz.¦Obrigado.",
    "ru, Ул. Ленина рядом.¦Да.",
    "de, Herr Ott bzw. Frau Ott.¦Danke.",
    "nl, Dhr. Jansen komt.¦Ja."
  })
  void knowsAbbreviationsThatCldrLacksByTheirForm(String language, String expected) {
    assertSpoken(language, expected.replace('¦', ' '), expected);
  }
}
