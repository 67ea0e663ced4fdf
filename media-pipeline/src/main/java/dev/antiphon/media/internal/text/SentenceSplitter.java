package dev.antiphon.media.internal.text;

import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Cuts streamed English or Chinese text into the segments that are synthesised one by one.
///
/// A segment goes out as soon as no later text could belong to it. Question and exclamation marks
/// and the Chinese full stop need nothing after them, unless a quote or bracket is open; an English
/// full stop waits for the next character. So how the text arrives matters only to a run of marks,
/// such as `?!`, that is cut in two.
///
/// **Threads.** One at a time.
@SuppressWarnings("JdkObsolete") // Matcher.hitEnd is what tells a stream to wait for more.
public final class SentenceSplitter {
  private static final String STOPS = ".!?…。！？";
  private static final String OPENERS = "(（“「『【《";
  private static final String CLOSERS = ")）”」』】》";
  private static final String CLAUSE_MARKS = ",;，；—";
  private static final int LONGEST_RUN = 8;

  /// A first clause shorter than this, in letters, would be over before the rest is ready.
  private static final int SHORTEST_CLAUSE = 12;

  private static final int LETTERS_PER_IDEOGRAPH = 3;

  /// Bullets, heading marks and stray punctuation; but not the sign of `-5` or the point of `.5`.
  private static final Pattern LEADING_MARKS =
      Pattern.compile(
          "[\\s,;:!?…。！？，、；：>=•·’" + CLOSERS + "]|\\.{2,8}|[.#+\\-–—](?![\\p{L}\\p{N}\\p{Sc}])");

  /// What removing a URL or an emoji leaves behind.
  private static final Pattern LEFTOVERS =
      Pattern.compile(" ?[(（] ?[)）]| (?=[.,!?;:](?: |$)|[。，！？])|(?<=[。！？])[.!?]+");

  private static final Pattern NOT_LOWER_CASE = Pattern.compile("\\P{Ll}");

  private static final int NO_CUT = -1;
  private static final int UNDECIDED = -2;

  private final int maxChars;
  private final boolean earlyFirstClause;

  private SpokenText text = new SpokenText();
  private StringBuilder spoken = text.spoken;

  /// The segment being built is `spoken[start, scanned)`.
  private int start;

  private int scanned;
  private boolean begun;
  private boolean first = true;
  private int letters;
  private int openBrackets;
  private boolean openQuote;

  /// A piece of the text.
  ///
  /// @param written the piece as it came; all pieces together are exactly the input
  /// @param spoken what to synthesise, or empty if there is no letter or digit to say
  public record Segment(String written, String spoken) {}

  /// A splitter for one text at a time.
  ///
  /// @param maxChars the longest `spoken`, in UTF-16 units
  /// @param earlyFirstClause whether the first segment may end at a clause
  public SentenceSplitter(int maxChars, boolean earlyFirstClause) {
    if (maxChars < 2) {
      throw new IllegalArgumentException("maxChars must be at least 2, not " + maxChars);
    }
    this.maxChars = maxChars;
    this.earlyFirstClause = earlyFirstClause;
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
        && FullStop.at(spoken, start, scanned) == FullStop.ENDS) {
      cut(spoken.length(), out);
    }
  }

  /// Hands over whatever is left. What is added next is a new text.
  public void flush(Consumer<Segment> out) {
    text.append("", true);
    scan(true, out);
    var rest = new Segment(text.takeRest(), sayable(spoken.length()));
    text = new SpokenText();
    spoken = text.spoken;
    start = 0;
    scanned = 0;
    begun = false;
    first = true;
    letters = 0;
    openBrackets = 0;
    openQuote = false;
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
        int end = STOPS.indexOf(c) >= 0 ? sentenceEnd(last) : clauseEnd(c);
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
        openQuote = false;
      } else if (c == '"') {
        openQuote = !openQuote;
      } else if (OPENERS.indexOf(c) >= 0) {
        openBrackets++;
      } else if (CLOSERS.indexOf(c) >= 0 && openBrackets > 0) {
        openBrackets--;
      }
    }
  }

  /// Where the sentence ends, given a stop at `scanned`.
  private int sentenceEnd(boolean last) {
    int limit = Math.min(spoken.length(), scanned + LONGEST_RUN);
    int stopsEnd = scanned;
    while (stopsEnd < limit && STOPS.indexOf(spoken.charAt(stopsEnd)) >= 0) {
      stopsEnd++;
    }
    int end = stopsEnd;
    int brackets = openBrackets;
    boolean quote = openQuote;
    for (; end < limit; end++) {
      char c = spoken.charAt(end);
      if (CLOSERS.indexOf(c) >= 0) {
        brackets--;
      } else if (c == '"' && quote) {
        quote = false;
      } else if (c != '"' && c != '\'' && c != '’') {
        break;
      } else if (end + 1 == spoken.length() && !last) {
        return UNDECIDED;
      } else if (end + 1 < spoken.length() && Character.isLetterOrDigit(spoken.charAt(end + 1))) {
        break; // It opens the next sentence.
      }
    }
    char stop = spoken.charAt(scanned);
    boolean closed = end > stopsEnd;
    boolean afterWord = scanned > start && spoken.charAt(scanned - 1) != ' ';
    boolean certain = "。！？".indexOf(stop) >= 0 || ("!?".indexOf(stop) >= 0 && !closed && afterWord);
    if (spoken.charAt(end - 1) == '》') { // The stop is part of a title.
      return NO_CUT;
    }
    if (end == spoken.length()) {
      return last ? NO_CUT : certain && brackets <= 0 && !quote ? end : UNDECIDED;
    }
    if (certain) {
      return end;
    }
    boolean fullStop =
        stop == '.' && end == scanned + 1 && !(afterWord && spoken.charAt(scanned - 1) == '.');
    char following = spoken.charAt(end);
    if (following != ' ' && !Character.isIdeographic(following)) {
      return NO_CUT;
    }
    int nextWord = following == ' ' ? end + 1 : end;
    if (!fullStop) {
      return closed || afterWord ? cutIf(NOT_LOWER_CASE, nextWord, end, last) : end;
    }
    FullStop meaning = FullStop.at(spoken, start, scanned);
    if (meaning.nextSentence != null) {
      return cutIf(meaning.nextSentence, nextWord, end, last);
    }
    return meaning == FullStop.ENDS ? end : NO_CUT;
  }

  private int cutIf(Pattern nextSentence, int from, int end, boolean last) {
    Matcher next = nextSentence.matcher(spoken).region(from, spoken.length());
    return next.lookingAt() ? end : next.hitEnd() && !last ? UNDECIDED : NO_CUT;
  }

  /// Where the first clause ends, given the character at `scanned`.
  private int clauseEnd(int c) {
    if (!earlyFirstClause || !first || letters < SHORTEST_CLAUSE || CLAUSE_MARKS.indexOf(c) < 0) {
      return NO_CUT;
    }
    if (openBrackets > 0 || openQuote || scanned == start) {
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
        ? LEFTOVERS.matcher(words).replaceAll("").strip()
        : "";
  }
}
