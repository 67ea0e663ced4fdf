package dev.antiphon.providers.internal.local.english;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PhonemizerTest {
  private static Phonemizer phonemizer;

  @BeforeAll
  static void load() throws IOException {
    phonemizer = new Phonemizer(null);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          the hot father      | ðə hˈɒt fˈɑːðə.
          the office          | ðɪ ˈɒfɪs.
          a hard year         | ɐ hˈɑːd jˈiə.
          four apples?        | fˈɔːɹ ˈapəlz?
          go on Monday!       | ɡˈəʊ ˌɒn mˈʌndeɪ!
          hold on             | hˈəʊld ˈɒn.
          wanted boxes        | wˈɒntɪd bˈɒksɪz.
          US or us            | jˈuː ˈɛs ɔːɹ ˈʌs.
          What time is it?    | wˌɒt tˈaɪm ɪz ɪt.
          Who are you?        | hˈuː ɑː juː.
          GPUs                | dʒˈiː pˈiː jˈuːz.
          blick               | blˈɪk.
          snorp's             | snˈɔːps.
          PayDesk             | pˈeɪ dˈɛsk.
          """)
  void pronounces(String text, String ipa) {
    assertThat(phonemizer.clauses(text)).containsExactly(ipa);
  }

  @Test
  void cutsAtPunctuationAndBeforeAJoiningWordOfALongClause() {
    assertThat(
            phonemizer.clauses(
                "Yes, we can send it today because the shop on the corner is still open. Salt and"
                    + " pepper?"))
        .map(clause -> clause.split(" ", -1).length + clause.substring(clause.length() - 1))
        .containsExactly("1,", "5,", "9.", "3?");
  }

  @Test
  void turnsAnyTextIntoBoundedClausesOfKnownSymbols() {
    String[] scraps =
        "a Z 0 1 12 2024 99999999999999999999 . , : - / $ £ % ' ° ½ é 好 🙂 th pm May Dr. km \\ w"
            .split(" ", -1);
    var random = new Random(4);
    for (int i = 0; i < 1_000; i++) {
      var text = new StringBuilder();
      for (int count = random.nextInt(25); count > 0; count--) {
        text.append(scraps[random.nextInt(scraps.length)])
            .append(random.nextInt(3) == 0 ? " " : "");
      }

      assertThat(TextNormalizer.of(text.toString())).as("%s", text).doesNotContainPattern("\\d");
      for (String clause : phonemizer.clauses(text.toString())) {
        assertThat(clause).as("%s", text).matches("[a-zɐɑɒɔəɛɜɪʊʌðθŋɡɹʃʒˈˌː ]+[,.;:!?]");
        assertThat(clause.split(" ", -1)).hasSizeLessThanOrEqualTo(Phonemizer.MAX_CLAUSE_WORDS);
      }
    }
  }

  @Test
  void readsLatinScriptOnly() {
    assertThat(List.of("Café 3", "The word is 好.", "🙂")).allMatch(Phonemizer::canRead);
    assertThat(List.of("你好", "现在是3点 OK", "Привет")).noneMatch(Phonemizer::canRead);
  }

  @Test
  void prefersTheUsersDictionaryAsItWasSaved(@TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("names.dict"),
            "\uFEFF;;; ours\r\n\r\nREAD\tr eh1  d # past\r\nzo Z OW1");

    assertThat(new Phonemizer(file).clauses("Zo read it")).containsExactly("zˈəʊ ɹˈɛd ɪt.");
  }

  @Test
  void namesTheLineOfAMistakeInADictionary(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("names.dict"), "zo Z OW1\nzed Z EH D\n");

    assertThatThrownBy(() -> new Phonemizer(file)).hasMessageContainingAll("names.dict", "line 2");
  }
}
