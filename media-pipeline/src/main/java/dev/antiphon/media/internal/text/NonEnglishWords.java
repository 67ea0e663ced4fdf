package dev.antiphon.media.internal.text;

import java.util.Set;
import java.util.regex.Pattern;

/// Recognises, by their commonest words, the other languages that are often written in ASCII.
///
/// A mistake costs little: a symbol such as `*` is left for the synthesiser to pronounce.
final class NonEnglishWords {
  /// Spanish, Portuguese, French, Italian, German, Dutch and Indonesian. None is an English word.
  private static final String WORDS =
      "el la los las de del en es y o un una que para por su tu marque marca pulse"
          + " e em uma seu sua ou le les du et est une pour vous votre sur il di che tuo"
          + " der das und ist ein eine zu Sie Ihre bitte het een je uw voor dan yang untuk Anda";

  private static final Set<String> COMMON = Set.of(WORDS.split(" ", -1));
  static final int LONGEST_WORD = 6;
  private static final String ANY_WORD = "[^\\s,!?.]{1,80}+(?:\\.[^\\s,!?.]{1,80}+){0,8}+";

  /// Matches at a word if a common word is among the next two of its clause.
  static final Pattern AHEAD =
      Pattern.compile("(?:" + ANY_WORD + " ){1,2}?(?:" + WORDS.replace(' ', '|') + ") ");

  private NonEnglishWords() {}

  static boolean isCommon(StringBuilder word) {
    return word.length() <= LONGEST_WORD && COMMON.contains(word.toString());
  }
}
