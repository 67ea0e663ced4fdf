package dev.antiphon.media.internal.text;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// What a full stop means in one language, judged by the word before it.
///
/// A missed cut only delays speech, and a wrong one is heard, so in doubt the sentence goes on.
/// Instances never change, and all calls share them.
final class FullStops {
  /// @param nextSentence what the text after the stop and its space must begin with, for the
  ///   sentence to have ended; null if it cannot have
  /// @param ordinary whether the word is no abbreviation, as far as is known
  record Meaning(@Nullable Pattern nextSentence, boolean ordinary) {}

  private static final Meaning ENDS = new Meaning(Pattern.compile(""), true);
  private static final Meaning CONTINUES = new Meaning(null, false);

  /// Unicode's rule for an unknown abbreviation: no sentence begins in lower case.
  private static final Meaning SHORT_WORD = new Meaning(Pattern.compile("[^\\d\\p{Ll}]"), true);

  /// After an English abbreviation that can also be last in a sentence, a capital proves little ("5
  /// p.m. Monday"), so only common openers count.
  private static final Meaning AMBIGUOUS =
      new Meaning(
          Pattern.compile(
              "(?:A|An|The|This|That|These|Those|There|Here|It|Its|I|We|You|Your|He|She|They|My|Our"
                  + "|And|But|So|Or|If|Then|Also|However|Please|Let|What|When|Where|Which|Who|Why"
                  + "|How|Is|Are|Do|Does|Did|Can|Could|Would|Shall|Should|See|Thanks|Thank"
                  + "|Anything)[ ,'’]|\\p{IsHan}"),
          false);

  // CLDR's English lacks most of these, and does not tell a title from a word that may come last.
  private static final List<String> TITLES =
      words("Mr Mrs Ms Mx Prof Rev Hon Gen Col Capt Lt Sgt Sen Rep Gov Mt e.g E.g i.e I.e vs cf");
  private static final List<String> NUMBERED =
      words("no nos fig vol pp ch sec ext apt tel approx est sept tues thur thurs");
  private static final List<String> SHORTENED =
      words(
          "etc al inc ltd co corp bros dept jr sr dr st ave blvd rd ft lb lbs oz tsp tbsp min"
              + " mins hr hrs");

  /// CLDR lists these as abbreviations, but a reply is far likelier to end a sentence with them.
  private static final List<String> WHOLE_WORDS = words("OK Ok Go Joe PC Bien Test PIN");

  private static final int LONGEST_WORD = 14;
  private static final int LONGEST_SHORT_WORD = 5;
  private static final Pattern LIST_NUMBER = Pattern.compile("(?:^|[:;] |[：；] ?)\\d{1,2}$");
  private static final Pattern SMALL_NUMBER = Pattern.compile("[ (.–-]\\d{1,2}\\z");
  private static final Pattern NO_VOWEL =
      Pattern.compile("[a-zA-Z&&[^aeiouyAEIOUY]][a-z&&[^aeiouy]]+");
  private static final Pattern INITIALS = Pattern.compile("\\p{LC}|(?:\\p{LC}{1,2}\\.)+\\p{LC}");

  private static final Map<String, CldrData> DATA =
      CldrData.LANGUAGES.stream().collect(Collectors.toMap(language -> language, CldrData::of));
  private static final Map<String, FullStops> KNOWN =
      DATA.keySet().stream().collect(Collectors.toMap(language -> language, FullStops::new));
  private static final FullStops UNKNOWN = new FullStops("");
  private static final FullStops WITHOUT_DATA = new FullStops("und");

  /// Keyed by the word as it is written.
  private final Map<String, Meaning> abbreviations = new HashMap<>();

  private final boolean english;
  private final Meaning afterSmallNumber;

  /// @param language ISO 639-1, or empty if it is not known
  static FullStops in(String language) {
    return language.isEmpty() ? UNKNOWN : KNOWN.getOrDefault(language, WITHOUT_DATA);
  }

  /// Where two sources list a word, the one added later wins.
  private FullStops(String language) {
    english = language.isEmpty() || language.equals("en");
    CldrData own = DATA.get(english ? "en" : language);
    if (!DATA.containsKey(language)) {
      // Another language's lower-case entries would be words here, as "end", "out" and "set" are.
      for (CldrData other : DATA.values()) {
        other.abbreviations().stream()
            .filter(word -> !word.matches("[a-z]+"))
            .forEach(word -> abbreviations.put(word, AMBIGUOUS));
      }
    }
    if (own != null) {
      if (!english) { // As at the start of a sentence, or in a title.
        own.abbreviations().forEach(word -> abbreviations.put(capitalised(word), CONTINUES));
      }
      own.abbreviations().forEach(word -> abbreviations.put(word, english ? AMBIGUOUS : CONTINUES));
      var beforeNumber = new Meaning(noneOf("\\d|\\p{Ll}", own.shortDates()), false);
      putInAnyCase(own.shortDates(), beforeNumber);
      if (english) {
        putInAnyCase(NUMBERED, beforeNumber);
        putInAnyCase(SHORTENED, AMBIGUOUS);
        own.months().forEach(month -> abbreviations.remove(month.toLowerCase(Locale.ROOT)));
      }
    }
    TITLES.forEach(word -> abbreviations.put(word, CONTINUES));
    abbreviations.putIfAbsent("Dr", CONTINUES);
    WHOLE_WORDS.forEach(abbreviations::remove);
    afterSmallNumber = afterSmallNumber(language, own);
  }

  private Meaning afterSmallNumber(String language, @Nullable CldrData own) {
    if (language.isEmpty()) {
      List<String> months =
          DATA.values().stream()
              .filter(CldrData::ordinalStop)
              .flatMap(data -> data.months().stream())
              .toList();
      return new Meaning(noneOf("\\p{Ll}", months), true);
    }
    return english ? ENDS : own != null && own.ordinalStop() ? CONTINUES : SHORT_WORD;
  }

  private void putInAnyCase(List<String> words, Meaning meaning) {
    for (String word : words) {
      abbreviations.put(word.toLowerCase(Locale.ROOT), meaning);
      abbreviations.put(word.toUpperCase(Locale.ROOT), meaning);
      abbreviations.put(capitalised(word), meaning);
    }
  }

  private static String capitalised(String word) {
    return Character.toUpperCase(word.charAt(0)) + word.substring(1);
  }

  private static Pattern noneOf(String starts, List<String> words) {
    return Pattern.compile("(?!" + starts + "|(?:" + String.join("|", words) + ")\\P{L})(?s:.)");
  }

  /// The meaning of the stop at `index`, in a sentence that began at `start`.
  Meaning at(StringBuilder text, int start, int index) {
    int limit = Math.max(start, index - LONGEST_WORD);
    int from = index;
    while (from > limit && isInAbbreviation(text.charAt(from - 1))) {
      from--;
    }
    if (from == index) {
      String before = text.substring(limit, index);
      if (LIST_NUMBER.matcher(before).find()) {
        return CONTINUES;
      }
      return SMALL_NUMBER.matcher(before).find() ? afterSmallNumber : ENDS;
    }
    if (from > start && (from == limit || isJoined(text.charAt(from - 1)))) {
      return ENDS;
    }
    String word = text.substring(from, index);
    if (INITIALS.matcher(word).matches() && !TITLES.contains(word)) {
      return english && (from > start || word.length() > 1) ? AMBIGUOUS : CONTINUES;
    }
    if (english || word.length() > LONGEST_SHORT_WORD) {
      return abbreviations.getOrDefault(word, ENDS);
    }
    return abbreviations.getOrDefault(
        word, NO_VOWEL.matcher(word).matches() ? CONTINUES : SHORT_WORD);
  }

  private static boolean isInAbbreviation(char c) {
    return c == '.' || Character.isLowerCase(c) || Character.isUpperCase(c);
  }

  /// Whether letters after this are the tail of something else, as in "5th" and "it's".
  private static boolean isJoined(char c) {
    return Character.isDigit(c) || c == '\'' || c == '’' || c == '°';
  }

  private static List<String> words(String list) {
    return List.of(list.split(" ", -1));
  }
}
