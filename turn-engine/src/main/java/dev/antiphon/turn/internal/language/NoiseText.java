package dev.antiphon.turn.internal.language;

import java.util.regex.Pattern;

/// Tells the words in a transcript from what a recogniser writes for noise.
public final class NoiseText {
  /// `[Music]`, `(door slams)`, `*cough*`, `<unk>`, `♪ lyrics ♪`, and a label that has only begun.
  /// None holds a digit, so "(415) 555 0132" stays whole.
  private static final Pattern LABEL =
      Pattern.compile(
          """
          \\s?(?: [\\[(<【（] \\s? \\p{L} [^\\])>】）\\d]{0,40} [\\])>】）]
            | (?<![\\p{L}\\p{N}*]) \\*{1,2} \\p{L} [^*\\d]{0,40} \\*{1,2}
            | [♪♫] [^♪♫]{0,200} [♪♫]
            | \\[ [\\p{L}_]{0,20} $ )""",
          Pattern.COMMENTS);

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
    String words = LABEL.matcher(text).replaceAll("");
    return words.length() == text.length() ? text : words.strip();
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
