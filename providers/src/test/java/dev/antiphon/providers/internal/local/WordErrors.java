package dev.antiphon.providers.internal.local;

import java.util.stream.IntStream;

/// Counts the words that a transcript has wrong, missing or extra.
public final class WordErrors {
  private WordErrors() {}

  public static int between(String said, String heard) {
    String[] expected = said.split(" ", -1);
    String[] actual = heard.split(" ", -1);
    int[] previous = IntStream.rangeClosed(0, actual.length).toArray();
    for (String word : expected) {
      int[] row = new int[previous.length];
      row[0] = previous[0] + 1;
      for (int i = 1; i < row.length; i++) {
        int replaced = previous[i - 1] + (word.equals(actual[i - 1]) ? 0 : 1);
        row[i] = Math.min(replaced, Math.min(previous[i], row[i - 1]) + 1);
      }
      previous = row;
    }
    return previous[actual.length];
  }
}
