package dev.antiphon.providers.internal.local.english;

import static dev.antiphon.providers.internal.local.english.Rewrite.edit;
import static dev.antiphon.providers.internal.local.english.Rewrite.say;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.stream.Collectors;

/// Spells prices, measures, telephone numbers and whatever other digits are left.
final class Amounts {
  private static final String GROUPED = "\\d{1,3}(?:,\\d{3})+(?!\\d)";
  private static final String NUMBER = "(?<!\\d)((?:" + GROUPED + "|\\d++)(?:\\.\\d++)?)";
  private static final String SCALE = "( (?:thousand|million|billion|trillion)\\b|[kKMB]\\b)?";

  /// A word in the singular and the plural.
  private record Noun(String one, String many) {
    Noun(String one) {
      this(one, one + "s");
    }

    String counted(String number) {
      return SpokenNumbers.quantity(number) + " " + (number.matches("0?1") ? one : many);
    }
  }

  private static final Map<String, Noun> CURRENCIES =
      Map.of(
          "$", new Noun("dollar"),
          "£", new Noun("pound"),
          "€", new Noun("euro"),
          "¥", new Noun("yen", "yen"));
  private static final Map<String, String> SHORT_SCALES =
      Map.of("k", " thousand", "K", " thousand", "M", " million", "B", " billion");
  private static final Map<String, String> UNITS = SpokenForms.table("unit");
  private static final String UNIT = "(" + String.join("|", UNITS.keySet()) + ")(?![A-Za-z]|/h\\b)";

  static final List<Rewrite> RULES =
      List.of(
          say(
              "(?:\\+?\\b\\d{1,2}[ .-])?(?:\\(\\d{3}\\) ?|\\b\\d{3}[ .-])\\d{3}[.-]\\d{4}\\b",
              Amounts::phone),
          say(
              "\\b\\d{3}-(?!\\d{2}00)\\d{4}\\b|\\+\\d{1,3}(?:[ -]\\d{2,7}){2,5}\\b",
              Amounts::phone),
          say("\\b\\d++(?:-\\d++){2,20}\\b", Amounts::phone), // A reference, not a range.
          say("(?<![\\w)%°])[-−–](?=\\p{Sc}?\\.?\\d)", "minus"),
          say("(?<=[\\d%°])[-–](?=\\p{Sc}?\\d)|(?<=\\d):(?=\\d)", "to"),
          say("([$£€¥]) ?" + NUMBER + SCALE, Amounts::price),
          say(NUMBER + " ?" + UNIT, Amounts::measure),
          say(
              "(?<!\\d)(" + GROUPED + "|\\d++)(?i:st|nd|rd|th)\\b",
              m -> SpokenNumbers.ordinal(m.group(1).replace(",", ""))),
          say("\\b([12]\\d\\d0)'?s\\b", m -> plural(SpokenNumbers.year(m.group(1)))),
          say("\\b([1-9]0)'?s\\b", m -> plural(SpokenNumbers.cardinal(m.group(1)))),
          say("\\b(\\d+ +)?(?<![/.])([1-9])/([2-9]|10)\\b(?!/)", Amounts::fraction),
          say("(?<=\\d ?)/(?= ?\\d)", "slash"),
          edit("(?<!\\d)\\d++(?:\\.\\d++){2,9}", m -> m.group().replace(".", " point ")),
          say("(?<![\\d.,])(?:1[1-9]|20)\\d\\d\\b(?![.,]\\d)", m -> SpokenNumbers.year(m.group())),
          say("(?<![\\d.,])(?:0\\d++|\\d{7,}+)(?![.,]\\d)", m -> SpokenNumbers.digits(m.group())),
          say(NUMBER + "|(?<![\\w.])\\.\\d+", m -> SpokenNumbers.quantity(m.group())));

  private Amounts() {}

  private static String phone(MatchResult match) {
    return (match.group().startsWith("+") ? "plus " : "")
        + Arrays.stream(match.group().split("\\D+"))
            .filter(group -> !group.isEmpty())
            .map(SpokenNumbers::digits)
            .collect(Collectors.joining(", "));
  }

  private static String measure(MatchResult match) {
    String[] forms = requireNonNull(UNITS.get(match.group(2))).split(", ", 2);
    Noun unit = forms.length == 1 ? new Noun(forms[0]) : new Noun(forms[0], forms[1]);
    return unit.counted(match.group(1));
  }

  private static String price(MatchResult match) {
    Noun currency = requireNonNull(CURRENCIES.get(match.group(1)));
    String amount = match.group(2);
    String scale = match.group(3);
    if (scale != null) {
      return SpokenNumbers.quantity(amount)
          + SHORT_SCALES.getOrDefault(scale, scale)
          + " "
          + currency.many;
    }
    int point = amount.indexOf('.');
    if (point < 0 || point != amount.length() - 3 || match.group(1).equals("¥")) {
      return currency.counted(amount);
    }
    String whole = amount.substring(0, point);
    String cents = amount.substring(point + 1);
    if (cents.equals("00")) {
      return currency.counted(whole);
    }
    Noun coin = match.group(1).equals("£") ? new Noun("penny", "pence") : new Noun("cent");
    return (whole.equals("0") ? "" : currency.counted(whole) + " and ") + coin.counted(cents);
  }

  private static String fraction(MatchResult match) {
    Noun part =
        switch (match.group(3)) {
          case "2" -> new Noun("half", "halves");
          case "4" -> new Noun("quarter");
          default -> new Noun(SpokenNumbers.ordinal(match.group(3)));
        };
    String whole = match.group(1);
    return (whole == null ? "" : whole + "and ") + part.counted(match.group(2));
  }

  private static String plural(String words) {
    return words.replaceFirst("y$", "ie") + "s";
  }
}
