package dev.antiphon.turn.internal.language;

import dev.antiphon.turn.TurnContext;
import java.lang.Character.UnicodeScript;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/// Tells which language a text is in, by its script and its common words.
public final class Languages {
  static final WordList.File LISTS = WordList.read("languages.txt");

  /// A language that has no lists.
  private static final String OTHER = "other";

  /// The first wins a tie.
  private static final List<String> LATIN = List.of("en", OTHER, "es", "fr", "de", "pt", "it");

  /// A common word counts two, so it takes two of them to outweigh the lines before the text.
  private static final int WORD_WEIGHT = 2;

  private static final int CONTEXT_WEIGHT = 3;
  private static final int LONGEST_CONTEXT = 200;

  private Languages() {}

  /// Whether the English and Chinese rules apply.
  static boolean hasRules(String language) {
    return language.equals("en") || language.equals("zh");
  }

  /// The language that was named, or else the likeliest. With no evidence it is English.
  ///
  /// @param playing what the assistant is saying, which the history does not hold yet
  static String of(String named, String text, List<TurnContext.Line> history, String playing) {
    if (!named.isEmpty() && !hasRules(named)) {
      return named;
    }
    String context = context(history, playing);
    String expected = named.isEmpty() ? guess(context, "") : named;
    String language = guess(text, expected);
    return language.isEmpty() || (!named.isEmpty() && LATIN.contains(language)) ? "en" : language;
  }

  /// The language whose exact phrases apply to the text. It is empty if the conversation does not
  /// show one, since a word or two in Latin script seldom do.
  public static String forPhrases(
      String named, String text, List<TurnContext.Line> history, String playing) {
    String language = of(named, Words.tail(text, LONGEST_CONTEXT), history, playing);
    boolean needsContext = named.isEmpty() && LATIN.contains(language);
    return needsContext && !showsOneLanguage(context(history, playing)) ? "" : language;
  }

  private static String context(List<TurnContext.Line> history, String playing) {
    String earlier =
        history.subList(Math.max(0, history.size() - 2), history.size()).stream()
            .map(line -> Words.tail(line.text(), LONGEST_CONTEXT))
            .collect(Collectors.joining(" "));
    return Words.tail(earlier + " " + playing, LONGEST_CONTEXT);
  }

  /// "No hay problema" does not: its one common word is as English as it is Spanish.
  private static boolean showsOneLanguage(String context) {
    String likeliest = guess(context, "");
    if (!LATIN.contains(likeliest)) {
      return !likeliest.isEmpty();
    }
    List<String> words = withoutLetters(Words.of(context));
    long best = score(likeliest, words, "");
    return LATIN.stream().filter(language -> score(language, words, "") == best).count() == 1;
  }

  private static String guess(String text, String expected) {
    List<String> scripts =
        text.codePoints().filter(Character::isLetter).mapToObj(Languages::ofLetter).toList();
    if (scripts.contains("ja") || (scripts.contains("zh") && expected.equals("ja"))) {
      return "ja";
    }
    return scripts.stream()
        .filter(language -> !language.isEmpty())
        .findFirst()
        .orElseGet(() -> ofLatinWords(withoutLetters(Words.of(text)), expected));
  }

  /// Empty for a letter that many languages share.
  private static String ofLetter(int letter) {
    return switch (UnicodeScript.of(letter)) {
      case LATIN, COMMON -> "";
      case HAN -> "zh";
      case HIRAGANA, KATAKANA -> "ja";
      case HANGUL -> "ko";
      case CYRILLIC -> "ru";
      case DEVANAGARI -> "hi";
      case ARABIC -> "ar";
      default -> OTHER;
    };
  }

  /// A letter that is being spelled is a word in many languages.
  private static List<String> withoutLetters(List<String> words) {
    return words.stream().filter(word -> word.length() > 1 || word.charAt(0) > 'z').toList();
  }

  private static String ofLatinWords(List<String> words, String expected) {
    String best =
        LATIN.stream()
            .max(Comparator.comparingLong(language -> score(language, words, expected)))
            .orElseThrow();
    return score(best, words, expected) > 0 ? best : expected;
  }

  private static long score(String language, List<String> words, String expected) {
    boolean accented = words.stream().anyMatch(word -> word.chars().anyMatch(c -> c > 'z'));
    return WORD_WEIGHT * words.stream().filter(LISTS.get(language + " common")::has).count()
        + (accented && !language.equals("en") ? 1 : 0)
        + (language.equals(expected) ? CONTEXT_WEIGHT : 0);
  }
}
