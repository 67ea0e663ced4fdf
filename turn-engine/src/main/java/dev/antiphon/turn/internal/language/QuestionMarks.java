package dev.antiphon.turn.internal.language;

/// Finds the question marks of every script.
public final class QuestionMarks {
  /// Latin, full-width, small, Arabic, Greek, Armenian and Ethiopic, and the doubled forms.
  static final String ALL = "?？﹖\u061f\u037e\u055e\u1367⁇⁈⁉‽";

  private QuestionMarks() {}

  public static boolean occurIn(String text) {
    return last(text) >= 0;
  }

  /// Whether no word follows the last one.
  public static boolean end(String text) {
    return occurIn(text) && !NoiseText.hasWords(text.substring(last(text)));
  }

  private static int last(String text) {
    return ALL.chars().map(text::lastIndexOf).max().orElseThrow();
  }
}
