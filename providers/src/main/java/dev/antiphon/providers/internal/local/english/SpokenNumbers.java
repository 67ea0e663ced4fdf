package dev.antiphon.providers.internal.local.english;

import com.ibm.icu.text.RuleBasedNumberFormat;
import java.util.Locale;
import java.util.stream.Collectors;

/// Numbers in words, from strings of ASCII digits of any length.
final class SpokenNumbers {
  private static final int MAX_CARDINAL_DIGITS = 15;

  /// Not thread-safe, so only [#spell] uses it.
  private static final RuleBasedNumberFormat WORDS =
      new RuleBasedNumberFormat(Locale.US, RuleBasedNumberFormat.SPELLOUT);

  private SpokenNumbers() {}

  /// A quantity such as `1,250.75`.
  static String quantity(String number) {
    String[] parts = number.replace(",", "").split("\\.", 2);
    String whole = parts[0].isEmpty() ? "" : cardinal(parts[0]);
    return parts.length == 1 ? whole : (whole + " point " + digits(parts[1])).strip();
  }

  static String cardinal(String digits) {
    return spell(digits, "%spellout-cardinal");
  }

  static String ordinal(String digits) {
    return spell(digits, "%spellout-ordinal");
  }

  /// A number past the trillions is read digit by digit.
  private static synchronized String spell(String digits, String rules) {
    if (digits.length() > MAX_CARDINAL_DIGITS) {
      int last = digits.length() - 1;
      return digits(digits.substring(0, last)) + " " + spell(digits.substring(last), rules);
    }
    return WORDS.format(Long.parseLong(digits), rules).replace('-', ' ');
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
        .mapToObj(c -> cardinal(Character.toString(c)))
        .collect(Collectors.joining(" "));
  }
}
