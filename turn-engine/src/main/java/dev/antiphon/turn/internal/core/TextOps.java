package dev.antiphon.turn.internal.core;

import java.util.Arrays;

/// The coordinator's string helpers. Lengths are in code points.
public final class TextOps {
  private TextOps() {}

  public static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  public static String tail(String text, int most) {
    int excess = length(text) - most;
    return excess <= 0 ? text : text.substring(text.offsetByCodePoints(0, excess));
  }

  static String join(String first, String second) {
    if (first.isEmpty() || second.isEmpty()) {
      return first + second;
    }
    return first + (Character.isIdeographic(second.codePointAt(0)) ? "" : " ") + second;
  }

  /// Recognisers write a lone full stop for a cough.
  static boolean hasWords(String text) {
    return text.codePoints().anyMatch(Character::isLetterOrDigit);
  }

  /// Whether they differ only in case, spacing and punctuation.
  static boolean sameWords(String first, String second) {
    return first.equals(second) || Arrays.equals(letters(first), letters(second));
  }

  private static int[] letters(String text) {
    return text.codePoints()
        .filter(Character::isLetterOrDigit)
        .map(Character::toLowerCase)
        .toArray();
  }

  static boolean containsQuestion(String text) {
    return lastQuestionMark(text) >= 0;
  }

  static boolean endsInQuestion(String text) {
    return containsQuestion(text) && !hasWords(text.substring(lastQuestionMark(text)));
  }

  private static int lastQuestionMark(String text) {
    return Math.max(text.lastIndexOf('?'), text.lastIndexOf('？'));
  }
}
