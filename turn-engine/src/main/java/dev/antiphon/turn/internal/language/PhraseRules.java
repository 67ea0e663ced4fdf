package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// The exact rules, tried before any classifier: is the whole text a backchannel, a stop or a
/// farewell? A `language` is an ISO 639-1 code, or empty to try every language.
public final class PhraseRules {
  /// What a text consists of.
  public enum Match {
    NONE,
    BACKCHANNEL,
    STOP,
    /// A stop only once the user has paused, since it also begins other sentences.
    AMBIGUOUS_STOP
  }

  static final WordList.File LISTS = WordList.read("phrases.txt");
  static final WordList BACKCHANNELS = LISTS.get("backchannel");
  static final WordList STOPS = LISTS.get("stop");
  static final WordList AMBIGUOUS_STOPS = LISTS.get("ambiguous stop");
  private static final WordList FILLERS = LISTS.get("filler");
  private static final WordList RESUMING = LISTS.get("resuming");
  private static final WordList PADDING = LISTS.get("padding");
  private static final WordList STOP_PADDING = LISTS.get("stop padding");

  private static final List<WordList> LISTENING = List.of(BACKCHANNELS, FILLERS, PADDING);
  private static final List<WordList> STOPPING =
      List.of(BACKCHANNELS, FILLERS, PADDING, STOP_PADDING, STOPS, AMBIGUOUS_STOPS);

  private static final WordList FAREWELLS = LISTS.get("farewell");
  private static final List<WordList> LEAVING =
      List.of(FAREWELLS, LISTS.get("farewell padding"), BACKCHANNELS, FILLERS, PADDING);

  private static final int LONGEST_TEXT = 200;
  private static final Pattern REPEATED_LETTER = Pattern.compile("([a-z])\\1+");

  /// "Don't stop" and its like hold a stop word and mean the opposite. 你停了 and "so quiet" are
  /// remarks.
  private static final Pattern NOT_A_STOP =
      Pattern.compile(
          "(don't |(?<!别)别|(?<!不)不要?|不用)(stop|停)|^[你您](停|停止|暂停|安静)了$|^(so quiet$|好安静啊)");

  /// Made of backchannel words, yet a denial or a question: "uh-uh", 你呢, 可以了, 啊？
  private static final Pattern NOT_LISTENING =
      Pattern.compile("^(uh-uh|mm-mm|[啊哈]\\?)\\W*$|right now|[你您]好|[那你您]呢|(可以|行)了");

  private PhraseRules() {}

  public static Match match(String text, String language) {
    if (text.length() > LONGEST_TEXT) {
      return Match.NONE;
    }
    Match byRules = usesRules(language) ? matchEnglishOrChinese(text) : Match.NONE;
    if (byRules != Match.NONE || Languages.hasRules(language)) {
      return byRules;
    }
    List<String> words = Words.of(text);
    // "¿Sí?" and "네?" ask what was said.
    Match unwanted = QuestionMarks.occurIn(text) ? Match.BACKCHANNEL : Match.NONE;
    return ShortPhrases.toTry(language, words)
        .map(book -> book.match(words))
        .filter(match -> match != Match.NONE && match != unwanted)
        .findFirst()
        .orElse(Match.NONE);
  }

  /// Whether the whole text is a farewell, thanks or "you too". English ones count in any language.
  public static boolean isFarewell(String text, String language) {
    if (text.length() > LONGEST_TEXT) {
      return false;
    }
    List<String> words = Words.of(text);
    return (WordList.covers(words, LEAVING)
            && FAREWELLS.occursIn(words)
            && !RESUMING.occursIn(words))
        || ShortPhrases.toTry(language, words).anyMatch(book -> book.isFarewell(words));
  }

  private static boolean usesRules(String language) {
    return language.isEmpty() || Languages.hasRules(language);
  }

  private static Match matchEnglishOrChinese(String text) {
    List<String> words = unstretched(Words.of(text));
    if (WordList.covers(words, LISTENING)) {
      boolean listening = BACKCHANNELS.occursIn(words) || FILLERS.occursIn(words);
      return listening && !NOT_LISTENING.matcher(Words.plain(text)).find()
          ? Match.BACKCHANNEL
          : Match.NONE;
    }
    if (!WordList.covers(words, STOPPING) || NOT_A_STOP.matcher(Words.join(words)).find()) {
      return Match.NONE;
    }
    if (RESUMING.ends(PADDING.stripEnd(words))) {
      return Match.NONE;
    }
    if (STOPS.occursIn(words)) {
      return Match.STOP;
    }
    return AMBIGUOUS_STOPS.occursIn(words) ? Match.AMBIGUOUS_STOP : Match.NONE;
  }

  /// Whether the text is a backchannel, or may become one as the user goes on. An empty text may.
  public static boolean couldBeBackchannel(String partial, String language) {
    return match(partial, language) == Match.BACKCHANNEL
        || couldGrowInto(
            partial, usesRules(language) ? LISTENING : ShortPhrases.of(language).listening());
  }

  /// Whether the text may become a backchannel or a pure stop as the user goes on.
  static boolean couldBePhrase(String partial, String language) {
    return couldGrowInto(
        partial, usesRules(language) ? STOPPING : ShortPhrases.of(language).stopping());
  }

  /// What follows the backchannels, stops and padding that the words begin with.
  static List<String> afterPhrases(List<String> words) {
    boolean[] covered = WordList.covered(words, STOPPING);
    int start = words.size();
    while (!covered[start]) {
      start--;
    }
    return words.subList(start, words.size());
  }

  private static boolean couldGrowInto(String partial, List<WordList> lists) {
    if (partial.length() > LONGEST_TEXT || NOT_LISTENING.matcher(Words.plain(partial)).find()) {
      return false;
    }
    List<String> words = unstretched(Words.of(partial));
    boolean[] covered = WordList.covered(words, lists);
    for (int start = 0; start < words.size(); start++) {
      List<String> rest = words.subList(start, words.size());
      if (covered[start] && lists.stream().anyMatch(list -> list.hasEntryBeginning(rest))) {
        return true;
      }
    }
    return words.isEmpty();
  }

  /// Reads "okaaay" as "okay" and "mmmm" as "mm".
  private static List<String> unstretched(List<String> words) {
    return words.stream().map(PhraseRules::unstretched).toList();
  }

  private static String unstretched(String word) {
    Matcher repeats = REPEATED_LETTER.matcher(word);
    if (!repeats.find()) {
      return word;
    }
    return Stream.of(word, repeats.replaceAll("$1$1"), repeats.replaceAll("$1"))
        .filter(spelling -> STOPPING.stream().anyMatch(list -> list.has(spelling)))
        .findFirst()
        .orElse(word);
  }
}
