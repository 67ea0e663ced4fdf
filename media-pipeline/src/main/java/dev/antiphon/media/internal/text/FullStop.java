package dev.antiphon.media.internal.text;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// What an English full stop means, judged by the word before it.
enum FullStop {
  /// It ends the sentence.
  ENDS(null),
  /// It follows a title or a list's number, so more must come.
  CONTINUES(null),
  /// It may shorten a word that comes before a number, as in "No. 5" and "Dec. 25".
  BEFORE_NUMBER("[^\\d\\p{Ll}]"),
  /// It follows an initial or an abbreviation that can also be last in a sentence. A capital proves
  /// little ("5 p.m. Monday"), and a missed cut is not heard, so only common openers count.
  AMBIGUOUS(
      "(?:A|An|The|This|That|These|Those|There|Here|It|Its|I|We|You|Your|He|She|They|My|Our|And|But"
          + "|So|Or|If|Then|Also|However|Please|Let|What|When|Where|Which|Who|Why|How|Is|Are|Do"
          + "|Does|Did|Can|Could|Would|Shall|Should|See|Thanks|Thank|Anything)[ ,'’]"
          + "|\\p{IsHan}");

  private static final int LONGEST_CONTEXT = 12;
  private static final Pattern LIST_NUMBER = Pattern.compile("(?:^|[:;] |[：；] ?)\\d{1,2}$");
  private static final Pattern LAST_WORD = Pattern.compile("(?<![A-Za-z\\d'’°.])[A-Za-z.]+$");
  private static final Pattern INITIALS = Pattern.compile("[A-Za-z]|(?:[A-Za-z]{1,2}\\.)+[A-Za-z]");
  private static final Set<String> TITLES =
      words("Mr Mrs Ms Mx Prof Rev Hon Gen Col Capt Lt Sgt Sen Rep Gov Mt e.g E.g i.e I.e vs cf");
  private static final Set<String> NUMBERED =
      words(
          "no nos fig vol pp ch sec ext apt tel approx est jan feb mar apr jun jul aug sep sept oct"
              + " nov dec");
  private static final Set<String> SHORTENED =
      words(
          "etc al inc ltd co corp bros dept jr sr dr st ave blvd rd ft lb lbs oz tsp tbsp min mins"
              + " hr hrs mon tue tues thu thur thurs fri");

  /// What the text after the stop and its space must begin with, if that decides.
  @SuppressWarnings("ImmutableEnumChecker") // A Pattern is immutable.
  final @Nullable Pattern nextSentence;

  FullStop(@Nullable String nextSentence) {
    this.nextSentence = nextSentence == null ? null : Pattern.compile(nextSentence);
  }

  /// The meaning of the stop at `index`, in a sentence that began at `start`.
  static FullStop at(StringBuilder text, int start, int index) {
    String before = text.substring(Math.max(start, index - LONGEST_CONTEXT), index);
    if (LIST_NUMBER.matcher(before).find()) {
      return CONTINUES;
    }
    Matcher last = LAST_WORD.matcher(before);
    if (!last.find()) {
      return ENDS;
    }
    String word = last.group();
    String lowerCase = word.toLowerCase(Locale.ROOT);
    if (TITLES.contains(word) || (word.length() == 1 && before.length() == 1)) {
      return CONTINUES;
    }
    if (NUMBERED.contains(lowerCase)) {
      return BEFORE_NUMBER;
    }
    return SHORTENED.contains(lowerCase) || INITIALS.matcher(word).matches() ? AMBIGUOUS : ENDS;
  }

  private static Set<String> words(String list) {
    return Set.of(list.split(" ", -1));
  }
}
