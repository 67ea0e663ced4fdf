package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.internal.language.QuestionMarks;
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
    return QuestionMarks.occurIn(text);
  }

  static boolean endsInQuestion(String text) {
    return QuestionMarks.end(text);
  }
}
