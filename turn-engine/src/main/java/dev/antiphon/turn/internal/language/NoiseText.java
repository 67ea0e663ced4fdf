package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Tells the words in a transcript from what a recogniser writes for noise.
public final class NoiseText {
  /// What may be a label: `[Music]`, `(door slams)`, `*cough*`, `<unk>`, `♪ lyrics ♪`, and one that
  /// has only begun. None holds a digit or an `@`, so "(415) 555 0132" and an address stay whole.
  private static final Pattern MARKED =
      Pattern.compile(
          """
          \\s?(?: [\\[(<【（] \\s? \\p{L} [^\\])>】）\\d@]{0,40} [\\])>】）]
            | (?<![\\p{L}\\p{N}*]) \\*{1,2} \\p{L} [^*\\d@]{0,40} \\*{1,2}
            | [♪♫] [^♪♫]{0,200} [♪♫]
            | \\[ [\\p{L}_]{0,20} $ )""",
          Pattern.COMMENTS);

  private static final WordList NOISES = PhraseRules.LISTS.get("noise");
  private static final List<WordList> LABEL_WORDS =
      List.of(NOISES, PhraseRules.LISTS.get("noise padding"));

  /// "(B)" and "(No)" are answers.
  private static final int SHORTEST_UNKNOWN_LABEL = 3;

  /// Half as fast again as fast speech.
  private static final int LETTERS_PER_SECOND = 30;

  /// For the soft start and end of a sound, which the detector misses.
  private static final int SPARE_LETTERS = 12;

  /// A sound counts as at least this long, so that no short request is ever too long.
  private static final long SHORTEST_MILLIS = 400;

  /// A longer sound is believed, since the detector may have missed much of a quiet speaker.
  private static final long LONGEST_NOISE_MILLIS = 750;

  private NoiseText() {}

  /// Recognisers write a lone full stop for a cough.
  public static boolean hasWords(String text) {
    return text.codePoints().anyMatch(Character::isLetterOrDigit);
  }

  public static String withoutLabels(String text) {
    Matcher marked = MARKED.matcher(text);
    if (!marked.find()) {
      return text;
    }
    boolean alone = !hasWords(marked.replaceAll(""));
    String words = marked.replaceAll(span -> isLabel(span.group().strip(), alone) ? "" : "$0");
    return words.length() == text.length() ? text : words.strip();
  }

  /// Recognisers keep square brackets for labels, but put the other marks round spoken words too.
  private static boolean isLabel(String span, boolean alone) {
    boolean square = span.startsWith("[");
    if (span.startsWith("♪") || span.startsWith("♫") || (square && !span.endsWith("]"))) {
      return true;
    }
    List<String> words = Words.of(span);
    return (NOISES.occursIn(words) && WordList.covers(words, LABEL_WORDS))
        || ((alone || square)
            && span.codePoints().filter(Character::isLetter).count() >= SHORTEST_UNKNOWN_LABEL);
  }

  /// Whether a brief sound could not have held the text, as when a recogniser writes a line of
  /// subtitle credits for a thump. A length of 0 or less is unknown.
  public static boolean isTooLongFor(String text, long soundMillis) {
    return soundMillis > 0
        && soundMillis <= LONGEST_NOISE_MILLIS
        && text.codePoints().filter(Character::isLetterOrDigit).map(NoiseText::letters).sum()
            > SPARE_LETTERS + LETTERS_PER_SECOND * Math.max(soundMillis, SHORTEST_MILLIS) / 1000;
  }

  /// How many Latin letters take as long to say.
  private static int letters(int character) {
    return switch (Character.UnicodeScript.of(character)) {
      case HAN -> 3;
      case HANGUL, HIRAGANA, KATAKANA -> 2;
      default -> 1;
    };
  }
}
