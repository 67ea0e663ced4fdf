package dev.antiphon.turn.internal.language;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Reads the digits in spoken and written numbers.
final class NumberWords {
  private static final Map<String, String> DIGITS = new HashMap<>();
  private static final Set<String> SCALES =
      Set.of("hundred", "thousand", "million", "billion", "百", "千", "万", "亿");
  private static final List<String> ORDINALS =
      List.of(
          """
          third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth \
          fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
              .split(" ", -1));

  static {
    count(0, 1, "zero one two three four five six seven eight nine ten eleven twelve thirteen");
    count(14, 1, "fourteen fifteen sixteen seventeen eighteen nineteen");
    count(20, 10, "twenty thirty forty fifty sixty seventy eighty ninety");
    count(0, 1, "零 一 二 三 四 五 六 七 八 九 十");
    count(0, 1, "〇 幺 两");
  }

  private NumberWords() {}

  private static void count(int first, int step, String names) {
    int value = first;
    for (String name : names.split(" ", -1)) {
      DIGITS.put(name, Integer.toString(value));
      value += step;
    }
  }

  static boolean isNumber(String word) {
    return Character.isDigit(word.charAt(0)) || DIGITS.containsKey(word) || isScale(word);
  }

  /// The day of the month that a word such as "twelfth" names, or an empty string.
  static String ordinal(String word) {
    int index = ORDINALS.indexOf(word);
    return index < 0 ? "" : Integer.toString(index + 3);
  }

  static boolean isScale(String word) {
    return SCALES.contains(word);
  }

  /// The digits of a run of numbers as they would be dialled: "double five forty two" is 5542.
  static String digits(List<String> run) {
    var digits = new StringBuilder();
    for (int i = 0; i < run.size(); i++) {
      String word = run.get(i);
      String before = i > 0 ? run.get(i - 1) : "";
      String value =
          switch (word) {
            case "oh", "o" -> "0";
            case "hundred", "百" -> "00";
            case "thousand", "千" -> "000";
            case "十" -> i > 0 && isNumber(before) ? "0" : "10";
            default -> DIGITS.getOrDefault(word, word.replaceAll("\\D", ""));
          };
      boolean fillsTens = before.endsWith("ty") || before.equals("十");
      if (fillsTens && isNumber(word) && value.length() == 1 && !digits.isEmpty()) {
        digits.setLength(digits.length() - 1);
      }
      digits.repeat(value, before.equals("double") ? 2 : before.equals("triple") ? 3 : 1);
    }
    return digits.toString();
  }
}
