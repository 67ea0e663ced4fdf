package dev.antiphon.turn.internal.language;

import java.util.Arrays;
import java.util.List;

/// Finds which of the heard words follow the played ones, in order and close together.
final class WordAlignment {
  private static final int MATCH = 3;
  private static final int GAP = -2;

  private WordAlignment() {}

  /// For each heard word, the index of the played word that it repeats, or -1. This is the best
  /// local alignment, so wrong, added and dropped words may lie within it.
  static int[] of(List<String> heard, List<String> played) {
    var score = new int[heard.size() + 1][played.size() + 1];
    int row = 0;
    int column = 0;
    for (int h = 1; h <= heard.size(); h++) {
      for (int p = 1; p <= played.size(); p++) {
        int step = soundAlike(heard.get(h - 1), played.get(p - 1)) ? MATCH : GAP;
        int skip = Math.max(score[h - 1][p], score[h][p - 1]) + GAP;
        score[h][p] = Math.max(0, Math.max(score[h - 1][p - 1] + step, skip));
        if (score[h][p] > score[row][column]) {
          row = h;
          column = p;
        }
      }
    }
    var source = new int[heard.size()];
    Arrays.fill(source, -1);
    while (score[row][column] > 0) {
      int here = score[row][column];
      if (here == score[row - 1][column - 1] + MATCH
          && soundAlike(heard.get(row - 1), played.get(column - 1))) {
        source[--row] = --column;
      } else if (here == score[row - 1][column - 1] + GAP) {
        row--;
        column--;
      } else if (here == score[row - 1][column] + GAP) {
        row--;
      } else {
        column--;
      }
    }
    return source;
  }

  /// The same word, or one cut short, inflected or spelled a letter differently.
  private static boolean soundAlike(String a, String b) {
    int shorter = Math.min(a.length(), b.length());
    if (shorter < 4 || Character.isDigit(a.charAt(0)) || a.endsWith("n't") != b.endsWith("n't")) {
      return a.equals(b);
    }
    int head = 0;
    while (head < shorter && a.charAt(head) == b.charAt(head)) {
      head++;
    }
    int tail = 0;
    while (tail < shorter && a.charAt(a.length() - 1 - tail) == b.charAt(b.length() - 1 - tail)) {
      tail++;
    }
    int longer = Math.max(a.length(), b.length());
    return head == shorter || tail == shorter || (shorter > 4 && head + tail >= longer - 1);
  }
}
