package dev.antiphon.providers.internal.local.english;

import static java.util.Objects.requireNonNull;

import com.sun.speech.freetts.lexicon.LetterToSound;
import com.sun.speech.freetts.lexicon.LetterToSoundImpl;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/// Pronounces single words: by the user's dictionary, the bundled one, or FreeTTS's rules.
final class Pronouncer {
  private static final String RULES = "/com/sun/speech/freetts/en/us/cmudict04_lts.bin";

  /// Longer than any English word, so a run of letters past it is spelled out.
  private static final int MAX_GUESSED_LETTERS = 30;

  /// Words that are unstressed in a sentence, or whose first dictionary entry is the rarer one. The
  /// voice learned question words with a weak stress, and slurs them if they get a strong one.
  private static final Map<String, String> COMMON =
      BritishIpa.table(
          """
          a ɐ  an ɐn  the ðə  of ɒv  to tə  and and  or ɔː  but bˌʌt  if ɪf  as az  than ðɐn
          at at  by baɪ  for fɔː  from fɹɒm  in ɪn  into ˌɪntʊ  on ˌɒn  with wɪð
          i aɪ  you juː  he hiː  she ʃiː  it ɪt  we wiː  they ðeɪ  me mˌiː  him hˌɪm  them ðˌɛm
          my maɪ  your jɔː  his hɪz  her hɜː  its ɪts  our ˌaʊə  their ðeə  there ðeə
          i'm aɪm  i'll aɪl  i've aɪv  it's ɪts  you're jɔː  we're wiə  they're ðeɪə
          am am  is ɪz  are ɑː  was wɒz  were wɜː  be biː  been bˌiːn  has haz  have hav  had had
          can kan  will wɪl  would wʊd  could kʊd  should ʃˌʊd  that ðat  this ðɪs
          what wˌɒt  what's wˌɒts  when wˌɛn  where wˌeə  which wˌɪtʃ  who hˌuː  why wˌaɪ  how hˌaʊ
          because bɪkˈɒz  can't kˈɑːnt  hello hɛlˈəʊ  hmm hˈəm
          read ɹˈiːd  live lˈɪv  use jˈuːz  close klˈəʊz  wind wˈɪnd  lead lˈiːd
          """);

  /// Initials that the dictionary would read as a word.
  private static final Set<String> INITIALS = Set.of("AI", "ETA", "ID", "IT", "LA", "UN", "US");

  private final Dictionary own;
  private final Dictionary bundled = Dictionary.bundled();
  private final LetterToSound rules =
      new LetterToSoundImpl(requireNonNull(LetterToSound.class.getResource(RULES)), true);

  Pronouncer(Dictionary own) throws IOException {
    this.own = own;
  }

  /// The phonemes of ASCII letters with apostrophes between them: one word, or one for each letter.
  List<String> pronounce(String written) {
    String word = written.toLowerCase(Locale.ROOT);
    Optional<String> known = own.phones(word).map(phones -> BritishIpa.of(word, phones));
    if (known.isEmpty() && !INITIALS.contains(written)) {
      known =
          Optional.ofNullable(COMMON.get(word))
              .or(() -> bundled.phones(word).map(phones -> BritishIpa.of(word, phones)));
    }
    return known.map(List::of).orElseGet(() -> unknown(written, word));
  }

  private List<String> unknown(String written, String word) {
    if (written.matches(".+'s|[A-Z]{2,}s")) {
      var stem = new ArrayList<>(pronounce(written.replaceFirst("'?s$", "")));
      String last = stem.removeLast();
      stem.add(last + (last.matches(".*[szʃʒ]") ? "ɪz" : last.matches(".*[ptkfθ]") ? "s" : "z"));
      return stem;
    }
    String[] parts = written.split("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", -1);
    if (parts.length > 1) {
      return Arrays.stream(parts).flatMap(part -> pronounce(part).stream()).toList();
    }
    String letters = word.replace("'", "");
    if (written.matches("[A-Z]{1,5}")
        || letters.matches("[^aeiouy]+")
        || letters.length() > MAX_GUESSED_LETTERS) {
      return letters.chars().mapToObj(letter -> letterName((char) letter)).toList();
    }
    var phones = Arrays.stream(rules.getPhones(letters, null)).map(Pronouncer::arpabet);
    return List.of(BritishIpa.of(word, phones.filter(BritishIpa::isPhone).toList()));
  }

  private String letterName(char letter) {
    return BritishIpa.of("", bundled.phones(letter + ".").orElseThrow());
  }

  /// FreeTTS writes a schwa as `ax`, and marks only stressed vowels.
  private static String arpabet(String phone) {
    String upper = phone.toUpperCase(Locale.ROOT).replace("AX", "AH");
    return upper.matches("[AEIOU].") ? upper + "0" : upper;
  }
}
