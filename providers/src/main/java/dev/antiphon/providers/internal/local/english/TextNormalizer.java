package dev.antiphon.providers.internal.local.english;

import static dev.antiphon.providers.internal.local.english.Rewrite.edit;
import static dev.antiphon.providers.internal.local.english.Rewrite.say;

import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Writes out what a reader says for numbers, symbols and abbreviations.
final class TextNormalizer {
  private static final Map<String, String> TITLES = SpokenForms.table("title");
  private static final Map<String, String> ABBREVIATIONS = SpokenForms.table("abbreviation");
  private static final Map<String, String> LETTERS =
      Map.of("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i", "þ", "th");

  private static final List<Rewrite> CHARACTERS =
      List.of(
          edit("\\p{M}+", _ -> ""),
          edit("[‘’ʼ]", _ -> "'"),
          edit("⁄", _ -> "/"),
          edit("[^\\x00-\\x7F]", m -> lookUp(LETTERS, m.group().toLowerCase(Locale.ROOT))));

  private static final List<Rewrite> WORDS =
      List.of(
          say("\\b" + anyOf(TITLES) + "\\b\\.?(?= [A-Z]| and M)", m -> lookUp(TITLES, m.group(1))),
          say(
              "\\b" + anyOf(ABBREVIATIONS) + "\\b(?:\\.(?!$))?",
              m -> lookUp(ABBREVIATIONS, m.group(1))),
          say("(?:\\bNo\\. ?|#)(?=\\d)", "number"));

  private static final List<Rewrite> LETTER_NAMES =
      List.of(
          say("\\b[A-Z](?:\\.[A-Z]){1,9}\\b(?:\\.(?!$))?", m -> initials(m.group())),
          say("(?<=[a-z] )A\\b|\\bA(?=\\d)|(?<=\\d)A\\b", "ay"));

  private static final List<Rewrite> RULES =
      Stream.of(
              CHARACTERS,
              Signs.BEFORE_NUMBERS,
              WORDS,
              DatesAndTimes.RULES,
              LETTER_NAMES,
              Amounts.RULES,
              Signs.THE_REST)
          .flatMap(List::stream)
          .toList();

  private TextNormalizer() {}

  static String of(String text) {
    String plain =
        Normalizer.normalize(apply(Signs.BEFORE_DECOMPOSING, text), Normalizer.Form.NFKD);
    String spelled = apply(RULES, plain.strip());
    return spelled.replaceAll("\\s+", " ").replaceAll(" (?=[,.;:!?])", "").strip();
  }

  private static String apply(List<Rewrite> rules, String text) {
    String spelled = text;
    for (Rewrite rule : rules) {
      spelled = rule.apply(spelled);
    }
    return spelled;
  }

  private static String initials(String dotted) {
    return dotted.replace('.', ' ').replace("A", "ay");
  }

  private static String anyOf(Map<String, String> table) {
    return table.keySet().stream().map(Pattern::quote).collect(Collectors.joining("|", "(", ")"));
  }

  private static String lookUp(Map<String, String> table, String key) {
    return table.getOrDefault(key, key);
  }
}
