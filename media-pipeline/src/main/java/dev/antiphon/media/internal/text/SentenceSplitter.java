package dev.antiphon.media.internal.text;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UProperty;
import java.lang.Character.UnicodeScript;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Cuts streamed text into the segments that are synthesised one by one.
///
/// A segment goes out as soon as no later text could belong to it. Unicode's sentence terminals
/// need nothing after them, unless a quote or bracket is open; but a full stop has other uses, so
/// it waits for the next character. So how the text arrives matters only to a run of marks, such as
/// `?!`, that is cut in two.
///
/// **Threads.** One at a time.
@SuppressWarnings("JdkObsolete") // Matcher.hitEnd is what tells a stream to wait for more.
public final class SentenceSplitter {
  /// The name of a text route that holds one segment's `spoken`, which is not split again: that
  /// would not know its language, and would take the signs that were kept for formatting.
  public static final String SEGMENT_ROUTE = "segment";

  private static final String OPENERS = "(（“「『【《";
  private static final String CLOSERS = ")）”」』】》";
  private static final String QUOTES = "\"„«»";
  private static final String QUOTE_ENDS = "\"“»«";
  private static final String CLAUSE_MARKS = ",;，；—،؛՝";
  private static final int LONGEST_RUN = 8;

  /// A first clause shorter than this, in letters, would be over before the rest is ready.
  private static final int SHORTEST_CLAUSE = 12;

  private static final int LETTERS_PER_IDEOGRAPH = 3;

  /// Stray punctuation and a dialogue's dash; but no sign, nor the point of `.5`.
  private static final Pattern LEADING_MARKS =
      Pattern.compile(
          "[\\s,;:!?…。！？，、；：’" + CLOSERS + "]|\\.{2,8}|\\.(?![\\p{L}\\p{N}])|—(?= \\D)");

  /// What removing an emoji or a table's marks leaves behind.
  private static final Pattern LEFTOVERS =
      Pattern.compile(" [(（] ?[)）]| (?=[.,!?;:](?: (?!»)|$)|[。，！？])|(?<=[。！？])[.!?]+");

  /// The whole answer to "Which key do I press?".
  private static final Pattern LONE_KEY = Pattern.compile("#[. ]*");

  /// A question mark after this may begin the address's query.
  private static final Pattern ADDRESS =
      Pattern.compile("(?:/|\\.[a-z]{2})(?: underscore |[!-~])*$");

  private static final int LONGEST_ADDRESS = 80;

  private static final Pattern NOT_LOWER_CASE = Pattern.compile("\\P{Ll}");

  private static final int NO_CUT = -1;
  private static final int UNDECIDED = -2;

  private final int maxChars;
  private final boolean earlyFirstClause;
  private final String language;
  private final FullStops fullStops;

  private SpokenText text;
  private StringBuilder spoken;

  /// The segment being built is `spoken[start, scanned)`.
  private int start;

  private int scanned;
  private boolean begun;
  private boolean first = true;
  private int letters;
  private int openBrackets;

  /// The mark that would close the open quotation, or 0.
  private char quoteEnd;

  /// A piece of the text.
  ///
  /// @param written the piece as it came; all pieces together are exactly the input
  /// @param spoken what to synthesise, or empty if there is nothing to say
  public record Segment(String written, String spoken) {}

  /// A splitter for text whose language is not known.
  public SentenceSplitter(int maxChars, boolean earlyFirstClause) {
    this(maxChars, earlyFirstClause, "");
  }

  /// A splitter for one text at a time.
  ///
  /// @param maxChars the longest `spoken`, in UTF-16 units
  /// @param earlyFirstClause whether the first segment may end at a clause
  /// @param language ISO 639-1, or empty if it is not known
  public SentenceSplitter(int maxChars, boolean earlyFirstClause, String language) {
    if (maxChars < 2) {
      throw new IllegalArgumentException("maxChars must be at least 2, not " + maxChars);
    }
    this.maxChars = maxChars;
    this.earlyFirstClause = earlyFirstClause;
    this.language = language;
    fullStops = FullStops.in(language);
    text = new SpokenText(language);
    spoken = text.spoken;
  }

  /// Loads the data of every language, which the first reply would otherwise wait for.
  public static void load() {
    new SentenceSplitter(100, true).add("*Dr.* Lee is at a.test/b? 好。", _ -> {});
  }

  /// Adds text, cut anywhere, and hands over the segments that it completes.
  public void add(String delta, Consumer<Segment> out) {
    text.append(delta, false);
    scan(false, out);
    text.discard(start);
    scanned -= start;
    start = 0;
  }

  /// The text has stalled. If it stands at a full stop after an ordinary word, that ends a
  /// sentence.
  public void stall(Consumer<Segment> out) {
    if (scanned == spoken.length() - 1
        && scanned > start
        && spoken.charAt(scanned) == '.'
        && Character.isLetter(spoken.charAt(scanned - 1))
        && fullStops.at(spoken, start, scanned).ordinary()) {
      cut(spoken.length(), out);
    }
  }

  /// Hands over whatever is left. What is added next is a new text.
  public void flush(Consumer<Segment> out) {
    text.append("", true);
    scan(true, out);
    var rest = new Segment(text.takeRest(), sayable(spoken.length()));
    text = new SpokenText(language);
    spoken = text.spoken;
    start = 0;
    scanned = 0;
    begun = false;
    first = true;
    letters = 0;
    openBrackets = 0;
    quoteEnd = 0;
    if (!rest.written().isEmpty()) {
      out.accept(rest);
    }
  }

  private void scan(boolean last, Consumer<Segment> out) {
    while ((begun || skipLeadingMarks(last)) && scanned < spoken.length()) {
      int c = spoken.codePointAt(scanned);
      int next = scanned + Character.charCount(c);
      if (c == '\n') {
        cut(scanned, out);
      } else if (next - start > maxChars) {
        cut(bestForcedCut(), out);
      } else {
        int end = isStop(c) || isScriptsOwnStop(c) ? sentenceEnd(last) : clauseEnd(c);
        if (end == UNDECIDED) {
          return;
        }
        if (end == NO_CUT) {
          advanceTo(next);
        } else {
          cut(start + Math.min(end - start, maxChars), out);
        }
      }
    }
  }

  /// Moves `start` to the segment's first real character, and says whether that has come.
  private boolean skipLeadingMarks(boolean last) {
    Matcher marks = LEADING_MARKS.matcher(spoken);
    while (!begun && start < spoken.length()) {
      boolean found = marks.region(start, spoken.length()).lookingAt();
      if (marks.hitEnd() && !last) {
        break;
      }
      start = found ? marks.end() : start;
      begun = !found;
      advanceTo(start);
    }
    return begun;
  }

  private void advanceTo(int end) {
    for (; scanned < end; scanned++) {
      char c = spoken.charAt(scanned);
      if (Character.isLetterOrDigit(c)) {
        letters += Character.isIdeographic(c) ? LETTERS_PER_IDEOGRAPH : 1;
      } else if (c == '\n') {
        openBrackets = 0;
        quoteEnd = 0;
      } else if (endsQuote(c, quoteEnd)) {
        quoteEnd = 0;
      } else if (quoteEnd == 0 && QUOTES.indexOf(c) >= 0) {
        quoteEnd = QUOTE_ENDS.charAt(QUOTES.indexOf(c));
      } else if (OPENERS.indexOf(c) >= 0) {
        openBrackets++;
      } else if (CLOSERS.indexOf(c) >= 0 && openBrackets > 0) {
        openBrackets--;
      }
    }
  }

  private static boolean endsQuote(char c, char quoteEnd) {
    return c == quoteEnd || (quoteEnd == '“' && (c == '”' || c == '"'));
  }

  private static boolean isStop(int c) {
    if (c < 0x80) {
      return c == '.' || c == '!' || c == '?';
    }
    return c == '…' || UCharacter.hasBinaryProperty(c, UProperty.S_TERM);
  }

  /// The Greek question mark is written as a semicolon, and the Armenian full stop often as a
  /// colon.
  private boolean isScriptsOwnStop(int c) {
    if ((c != ';' && c != '\u037E' && c != ':') || scanned - start < 2) {
      return false;
    }
    UnicodeScript script = c == ':' ? UnicodeScript.ARMENIAN : UnicodeScript.GREEK;
    return UnicodeScript.of(spoken.charAt(scanned - 1)) == script
        && UnicodeScript.of(spoken.charAt(scanned - 2)) == script;
  }

  /// Where the sentence ends, given a stop at `scanned`.
  private int sentenceEnd(boolean last) {
    int limit = Math.min(spoken.length(), scanned + LONGEST_RUN);
    int stopsEnd = spoken.offsetByCodePoints(scanned, 1);
    while (stopsEnd < limit && isStop(spoken.codePointAt(stopsEnd))) {
      stopsEnd = spoken.offsetByCodePoints(stopsEnd, 1);
    }
    int end = stopsEnd;
    int brackets = openBrackets;
    char quote = quoteEnd;
    for (; end < limit; end++) {
      char c = spoken.charAt(end);
      boolean atEnd = end + 1 == spoken.length();
      if (endsQuote(c, quote)) {
        quote = 0;
      } else if (CLOSERS.indexOf(c) >= 0) {
        brackets--;
      } else if (c != '"' && c != '\'' && c != '’' && (c != ' ' || quote != '»')) {
        break;
      } else if (atEnd && !last) {
        return UNDECIDED;
      } else if (c == ' ' && (atEnd || spoken.charAt(end + 1) != '»')) {
        break; // French sets a space before the closing mark, but this is another.
      } else if (!atEnd && Character.isLetterOrDigit(spoken.charAt(end + 1))) {
        break; // It opens the next sentence.
      }
    }
    char stop = spoken.charAt(scanned);
    boolean closed = end > stopsEnd;
    boolean afterWord = scanned > start && spoken.charAt(scanned - 1) != ' ';
    boolean certain = isCertain(stop, afterWord && !closed);
    if (spoken.charAt(end - 1) == '》') { // The stop is part of a title.
      return NO_CUT;
    }
    if (end == spoken.length()) {
      return last ? NO_CUT : certain && brackets <= 0 && quote == 0 ? end : UNDECIDED;
    }
    char following = spoken.charAt(end);
    if (certain) {
      return following == '=' ? NO_CUT : end;
    }
    boolean fullStop =
        stop == '.' && end == scanned + 1 && !(afterWord && spoken.charAt(scanned - 1) == '.');
    if (following != ' ' && !Character.isIdeographic(following)) {
      return NO_CUT;
    }
    int nextWord = following == ' ' ? end + 1 : end;
    if (!fullStop) {
      return closed || afterWord ? cutIf(NOT_LOWER_CASE, nextWord, end, last) : end;
    }
    Pattern nextSentence = fullStops.at(spoken, start, scanned).nextSentence();
    return nextSentence == null ? NO_CUT : cutIf(nextSentence, nextWord, end, last);
  }

  /// Whether the stop at `scanned` ends a sentence whatever follows it.
  private boolean isCertain(char stop, boolean endsWord) {
    return switch (stop) {
      case '.', '…', ':' -> false;
      case '!', ';' -> endsWord;
      case '?' ->
          endsWord
              && !ADDRESS
                  .matcher(spoken)
                  .region(Math.max(start, scanned - LONGEST_ADDRESS), scanned)
                  .find();
      case '．', '﹒', '․' -> scanned == start || !Character.isDigit(spoken.charAt(scanned - 1));
      default -> true;
    };
  }

  private int cutIf(Pattern nextSentence, int from, int end, boolean last) {
    Matcher next = nextSentence.matcher(spoken).region(from, spoken.length());
    boolean found = next.lookingAt();
    return next.hitEnd() && !last ? UNDECIDED : found ? end : NO_CUT;
  }

  /// Where the first clause ends, given the character at `scanned`.
  private int clauseEnd(int c) {
    if (!earlyFirstClause || !first || letters < SHORTEST_CLAUSE || CLAUSE_MARKS.indexOf(c) < 0) {
      return NO_CUT;
    }
    if (openBrackets > 0 || quoteEnd != 0 || scanned == start) {
      return NO_CUT;
    }
    // After a digit, a comma may be part of "1,000" or "May 5, 2030".
    return c != '，' && Character.isDigit(spoken.charAt(scanned - 1)) ? NO_CUT : scanned + 1;
  }

  /// The least harmful place to cut a segment that has reached its limit at `scanned`.
  private int bestForcedCut() {
    int best = scanned;
    int bestRank = 0;
    for (int i = scanned; i > start + maxChars / 3; i--) {
      char before = spoken.charAt(i - 1);
      char after = spoken.charAt(i);
      int rank = 0;
      if ("，；：、—".indexOf(before) >= 0 || (after == ' ' && ",;:".indexOf(before) >= 0)) {
        rank = 3;
      } else if (after == ' ') {
        rank = 2;
      } else if (Character.isIdeographic(before) && Character.isLetterOrDigit(after)) {
        rank = 1;
      }
      if (rank > bestRank) {
        best = i;
        bestRank = rank;
      }
    }
    return best;
  }

  /// Ends the segment. If it has nothing to say, its written text joins the next one.
  private void cut(int end, Consumer<Segment> out) {
    String words = sayable(end);
    advanceTo(end);
    start = end;
    begun = false;
    if (!words.isEmpty()) {
      first = false;
      out.accept(new Segment(text.takeWritten(end), words));
    }
  }

  private String sayable(int end) {
    String words = spoken.substring(start, end);
    return words.codePoints().anyMatch(Character::isLetterOrDigit)
            || LONE_KEY.matcher(words).matches()
        ? LEFTOVERS.matcher(words).replaceAll("").strip()
        : "";
  }
}
