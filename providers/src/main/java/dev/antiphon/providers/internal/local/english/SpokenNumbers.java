package dev.antiphon.providers.internal.local.english;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/// Numbers in words, from strings of ASCII digits of any length.
final class SpokenNumbers {
  private static final List<String> SMALL =
      List.of(
          ("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
                  + " fifteen sixteen seventeen eighteen nineteen")
              .split(" "));
  private static final List<String> TENS =
      List.of("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety");
  private static final List<String> SCALES = List.of("thousand", "million", "billion", "trillion");
  private static final int MAX_CARDINAL_DIGITS = 15;
  private static final Map<String, String> IRREGULAR_ORDINALS =
      Map.of(
          "one", "first", "two", "second", "three", "third", "five", "fifth", "eight", "eighth",
          "nine", "ninth", "twelve", "twelfth");

  private SpokenNumbers() {}

  /// A quantity such as `1,250.75`.
  static String quantity(String number) {
    String[] parts = number.replace(",", "").split("\\.", 2);
    String whole = parts[0].isEmpty() ? "" : cardinal(parts[0]);
    return parts.length == 1 ? whole : (whole + " point " + digits(parts[1])).strip();
  }

  static String cardinal(String digits) {
    return digits.length() > MAX_CARDINAL_DIGITS
        ? digits(digits)
        : cardinal(Long.parseLong(digits));
  }

  private static String cardinal(long number) {
    if (number < 20) {
      return SMALL.get((int) number);
    }
    if (number < 100) {
      return TENS.get((int) number / 10 - 2) + rest(number % 10);
    }
    if (number < 1000) {
      return cardinal(number / 100) + " hundred" + rest(number % 100);
    }
    long unit = 1000;
    int scale = 0;
    while (number / unit >= 1000) {
      unit *= 1000;
      scale++;
    }
    return cardinal(number / unit) + " " + SCALES.get(scale) + rest(number % unit);
  }

  private static String rest(long number) {
    return number == 0 ? "" : " " + cardinal(number);
  }

  static String ordinal(String digits) {
    String words = cardinal(digits);
    int lastStart = words.lastIndexOf(' ') + 1;
    String last = words.substring(lastStart);
    return words.substring(0, lastStart)
        + IRREGULAR_ORDINALS.getOrDefault(last, last.replaceFirst("y$", "ie") + "th");
  }

  /// A year of four digits.
  static String year(String digits) {
    if (Integer.parseInt(digits) % 1000 < 10) {
      return cardinal(digits);
    }
    return cardinal(digits.substring(0, 2)) + " " + pair(digits.substring(2), "hundred");
  }

  /// The last two digits of a year or a time.
  static String pair(String digits, String ifZero) {
    return digits.equals("00") ? ifZero : (digits.startsWith("0") ? "oh " : "") + cardinal(digits);
  }

  /// Digit by digit, leaving out anything else.
  static String digits(String text) {
    return text.chars()
        .filter(c -> c >= '0' && c <= '9')
        .mapToObj(c -> SMALL.get(c - '0'))
        .collect(Collectors.joining(" "));
  }
}
