package dev.antiphon.providers.internal.local.english;

import static dev.antiphon.providers.internal.local.english.Rewrite.edit;
import static dev.antiphon.providers.internal.local.english.Rewrite.say;

import java.util.List;
import java.util.regex.MatchResult;

/// Spells dates and times of day. A date with slashes is month first, unless it cannot be.
final class DatesAndTimes {
  private static final List<String> MONTHS =
      List.of(
          "January February March April May June July August September October November December"
              .split(" "));
  private static final String MONTH = "(" + String.join("|", MONTHS) + ")";
  private static final String SHORT_MONTH = "(Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)";
  private static final String MONTH_NUMBER = "(0?[1-9]|1[0-2])";
  private static final String DAY = "(0?[1-9]|[12]\\d|3[01])";
  private static final String HOUR = "(?<![\\d:])([01]?\\d|2[0-4])";
  private static final String MERIDIEM = " ?([AaPp])(?:[Mm]\\b|\\.[Mm]\\b\\.?(?!$)|\\.[Mm]\\b)";

  static final List<Rewrite> RULES =
      List.of(
          edit("\\b" + SHORT_MONTH + "\\b\\.?(?= \\d)", m -> fullMonth(m.group(1))),
          edit("(?<=\\d |\\d[a-z]{2} )" + SHORT_MONTH + "\\b", m -> fullMonth(m.group(1))),
          say("\\b(\\d{4})-" + MONTH_NUMBER + "-" + DAY + "(?:\\b|T)", m -> date(m, 2, 3, 1)),
          say("\\b" + MONTH_NUMBER + "/" + DAY + "/(\\d{4})\\b", m -> date(m, 1, 2, 3)),
          say("\\b" + DAY + "/" + MONTH_NUMBER + "/(\\d{4})\\b", m -> date(m, 2, 1, 3)),
          say(
              HOUR + ":([0-5]\\d)(?::([0-5]\\d))?(?!\\d)(?:" + MERIDIEM + ")?",
              DatesAndTimes::time),
          say(HOUR + MERIDIEM, m -> SpokenNumbers.cardinal(m.group(1)) + meridiem(m.group(2))),
          say(
              "\\b" + MONTH + " " + DAY + "\\b(?![.,]\\d)",
              m -> m.group(1) + " " + SpokenNumbers.ordinal(m.group(2))),
          say(
              "(?:\\b[Tt]he )?\\b" + DAY + "(?:st|nd|rd|th)? " + MONTH + "\\b",
              m -> "the " + SpokenNumbers.ordinal(m.group(1)) + " of " + m.group(2)));

  private DatesAndTimes() {}

  private static String fullMonth(String start) {
    return MONTHS.stream().filter(month -> month.startsWith(start)).findFirst().orElseThrow();
  }

  private static String date(MatchResult match, int month, int day, int year) {
    return "%s %s, %s"
        .formatted(
            MONTHS.get(Integer.parseInt(match.group(month)) - 1),
            SpokenNumbers.ordinal(match.group(day)),
            SpokenNumbers.year(match.group(year)));
  }

  private static String time(MatchResult match) {
    int hour = Integer.parseInt(match.group(1));
    String seconds = match.group(3);
    String half = match.group(4);
    String onTheHour = half != null ? "" : hour >= 1 && hour <= 12 ? "o'clock" : "hundred";
    String words =
        SpokenNumbers.cardinal(match.group(1))
            + " "
            + SpokenNumbers.pair(match.group(2), onTheHour);
    if (seconds != null && !seconds.equals("00")) {
      words +=
          " and "
              + SpokenNumbers.cardinal(seconds)
              + (seconds.equals("01") ? " second" : " seconds");
    }
    return half == null ? words : words + meridiem(half);
  }

  private static String meridiem(String letter) {
    return letter.equalsIgnoreCase("a") ? " ay em" : " pee em";
  }
}
