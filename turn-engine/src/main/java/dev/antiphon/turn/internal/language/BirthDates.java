package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/// Judges a date of birth, which people give with a pause before its last part.
final class BirthDates {
  private static final Pattern NAMED =
      Pattern.compile(
          "date of birth|birth ?date|\\bd ?o ?b\\b|when were you born|was born on|出生(日期|年月日)");

  /// Some give their age instead.
  private static final Pattern AGE = Pattern.compile("\\b(i'm|i am|aged?) (\\w+ty )?\\w+$");

  /// The day and the year have at least this many digits, and with the month one more.
  private static final int FEWEST_DIGITS = 3;

  private BirthDates() {}

  /// Whether the date is whole, or nothing if the text does not end in one.
  static Optional<Boolean> isWhole(List<String> words, AssistantPrompt prompt) {
    String text = Words.join(words);
    if (!NAMED.matcher(text).find() && !(prompt.asks() && prompt.contains(NAMED))) {
      return Optional.empty();
    }
    String last = words.getLast();
    if (last.matches("[年月日号]")) {
      return text.matches(".*[\\d零〇一二三四五六七八九十].")
          ? Optional.of(text.matches("(?=.*年).*[日号].*"))
          : Optional.empty();
    }
    List<String> numbers =
        words.stream().map(BirthDates::cardinal).filter(BirthDates::isDigits).toList();
    boolean monthNamed = English.MONTHS.occursIn(words);
    if (Words.isChinese(last) || !(English.MONTHS.has(last) || isDigits(cardinal(last)))) {
      return Optional.empty();
    }
    if (AGE.matcher(text).find()) {
      return Optional.empty();
    }
    int digits = NumberWords.digits(numbers).length();
    boolean halfAYear = last.matches("nineteen|twenty|oh");
    return Optional.of(
        !halfAYear
            && (monthNamed
                ? digits >= FEWEST_DIGITS
                : digits >= 2 * FEWEST_DIGITS || (numbers.size() >= 3 && digits > FEWEST_DIGITS)));
  }

  private static boolean isDigits(String word) {
    return word.equals("oh") || NumberWords.isNumber(word);
  }

  private static String cardinal(String word) {
    String day =
        switch (word) {
          case "first" -> "one";
          case "second" -> "two";
          case "thirtieth" -> "thirty";
          default -> NumberWords.ordinal(word);
        };
    return day.isEmpty() ? word : day;
  }
}
