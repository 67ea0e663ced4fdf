package dev.antiphon.internal.settings;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/// Finds what a misspelt name was meant to be.
public final class Typos {
  private static final int MAX_COMPARED_CHARS = 100;

  private Typos() {}

  static String nearest(String name, Collection<String> names) {
    String typed =
        name.substring(0, Math.min(name.length(), MAX_COMPARED_CHARS)).toUpperCase(Locale.ROOT);
    return names.stream()
        .min(Comparator.comparingInt(known -> distance(typed, known)))
        .orElseThrow();
  }

  /// Whether the names differ only by a typo: one letter in a short name, or two in a long one.
  public static boolean isTypo(String typed, String meant) {
    int leeway = meant.length() < 8 ? 1 : 2;
    return Math.abs(typed.length() - meant.length()) <= leeway && distance(typed, meant) <= leeway;
  }

  /// How many letters must be added or removed, so that `LLM_URL` is near `LLM_BASE_URL`.
  private static int distance(String a, String b) {
    int[][] common = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i < a.length(); i++) {
      for (int j = 0; j < b.length(); j++) {
        common[i + 1][j + 1] =
            a.charAt(i) == b.charAt(j)
                ? common[i][j] + 1
                : Math.max(common[i][j + 1], common[i + 1][j]);
      }
    }
    return a.length() + b.length() - 2 * common[a.length()][b.length()];
  }
}
