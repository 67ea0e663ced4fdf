package dev.antiphon.providers.internal.local.english;

import static dev.antiphon.providers.internal.local.english.Rewrite.edit;
import static dev.antiphon.providers.internal.local.english.Rewrite.say;

import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;

/// Names signs, which the voice would otherwise pass over.
final class Signs {
  private static final Map<String, String> NAMES = SpokenForms.table("sign");
  private static final Rewrite IN_ADDRESS = say("[-./?:#]", m -> name(m.group()));

  /// Unicode's decomposition would turn `≠` into `=`, and `10³` into `103`.
  static final List<Rewrite> BEFORE_DECOMPOSING =
      List.of(
          say("[\\p{Sm}&&[^\\x00-\\x7F−⁄⁺⁻＋＝＜＞～]]", m -> name(m.group())),
          say("(?<![⁰¹²³⁴-⁹⁻])²(?![⁰¹²³⁴-⁹])", "squared"),
          say("(?<![⁰¹²³⁴-⁹⁻])³(?![⁰¹²³⁴-⁹])", "cubed"),
          edit(
              "(?<=\\d|\\b\\p{L})⁻?[⁰¹²³⁴-⁹]+",
              m -> "^" + Normalizer.normalize(m.group(), Normalizer.Form.NFKD)),
          edit("[¼-¾⅐-⅞™]", m -> " " + m.group())); // Or 1½ would become 11/2.

  /// These give signs a meaning that depends on the numbers and words beside them.
  static final List<Rewrite> BEFORE_NUMBERS =
      List.of(
          edit("[\\p{Nd}&&[^0-9]]", m -> "" + Character.digit(m.group().codePointAt(0), 10)),
          edit("\\bhttps?://(?=\\w)", _ -> ""),
          say(
              "(?<![\\w.@-])[\\w@-][\\w.@-]{0,200}\\.[a-z]{2,}\\b"
                  + "(?:[:/?#][!-~]{0,400}[\\w/=])?",
              m -> IN_ADDRESS.apply(m.group())),
          say("(?<![\\w.)])\\.(?=[a-z]{2})", "dot"),
          say("\\*{4,}", "stars"),
          say("_{4,}", "blank"),
          say(
              "(?<=[*#]|\\bstar )\\d++(?= ?(?:[*#]|star\\b))|(?<=\\*|\\bstar )\\d++(?![.,]\\d)",
              Signs::keys),
          say("(?<=\\b[A-G])#", "sharp"),
          say("!=", "not equal to"),
          say("<=", "less than or equal to"),
          say(">=", "greater than or equal to"),
          say("--?>|=>", "to"),
          edit("(?<!\\w)<(/?\\p{L}[\\w -]*)>", m -> m.group(1)),
          edit("\\$\\$?([A-Za-z\\\\][^$]{0,200})\\$\\$?(?!\\d)", m -> m.group(1)), // TeX.
          edit("(?<=[A-Za-z]{2}) > (?=[A-Z][a-z])", _ -> ", "), // A path through menus.
          say("(?<=\\d)~(?=\\p{Sc}?\\d)", "to"),
          say("~(?= ?[-\\p{Sc}]?\\d)", "about"),
          say("(?<=[\\d)]) ?[-–] ?(?=[\\d(][-+×/^.()\\d ]{0,40}=)", "minus"),
          say("(?<=\\b(?:[A-D]|AB|O))[-–](?=[,.;!?]|$)", "minus"),
          edit("(\\p{Sc})[-−](?=\\d)", m -> "-" + m.group(1)),
          edit("(\\p{Sc}\\d[\\d.,]*) ?/ ?(?=[a-z])", m -> m.group(1) + " per "),
          edit("\\b24/7\\b", _ -> "24 7"),
          edit(
              "\\b(\\d)['′] ?(\\d{1,2})(?:\"|”|′′)",
              m -> m.group(1) + " ft " + m.group(2) + " inches"),
          say("(?<=\\d ?)★", "stars"),
          say("★{2,}", m -> m.group().length() + " stars"));

  static final List<Rewrite> THE_REST =
      List.of(
          say("[\\p{Sm}\\p{Sc}%‰§&@°*#_^]|(?<=\\S)\\\\|(?<![^ (])/(?=[a-z])", m -> name(m.group())),
          say("[α-ωΑ-Ω]", m -> name(m.group()).replaceFirst(".* ", "")));

  private Signs() {}

  /// The keys of a telephone code are pressed one by one.
  private static String keys(MatchResult digits) {
    return SpokenNumbers.digits(digits.group());
  }

  private static String name(String sign) {
    String name = NAMES.get(sign);
    return name != null
        ? name
        : Character.getName(sign.codePointAt(0))
            .toLowerCase(Locale.ROOT)
            .replace(" sign", "")
            .replace('-', ' ');
  }
}
