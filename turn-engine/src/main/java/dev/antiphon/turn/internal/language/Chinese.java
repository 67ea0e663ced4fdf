package dev.antiphon.turn.internal.language;

import java.util.regex.Pattern;

/// Chinese word classes, and patterns written with free spacing.
final class Chinese {
  static final WordList.File LISTS = WordList.read("chinese.txt");
  static final WordList FRAME = LISTS.get("frame");
  static final WordList TRANSITIVE = LISTS.get("transitive");
  static final WordList TIMES = LISTS.get("time");
  static final WordList PLACES = LISTS.get("place");

  static final String NUMERAL = "[\\d零一二两三四五六七八九十百千万半]";

  /// Asks something, wherever it stands in the sentence.
  static final Pattern QUESTION =
      pattern("什么 | 啥 | 怎么 | 怎样 | 咋 | 如何 | 哪 | 谁 | 几 | 多[少久远长大高] | 吗 | 是否 | (.)[不没]\\1");

  private Chinese() {}

  static Pattern pattern(String spacedOut) {
    return Pattern.compile(spacedOut, Pattern.COMMENTS);
  }

  static boolean contains(String text, Pattern pattern) {
    return pattern.matcher(text).find();
  }
}
