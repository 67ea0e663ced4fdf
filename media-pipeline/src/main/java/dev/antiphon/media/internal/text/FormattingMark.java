package dev.antiphon.media.internal.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// The marks that a model may write as formatting, and what each looks like when it is formatting.
///
/// Every pattern is of bounded length, and looks behind by at most [#CONTEXT] characters.
///
/// @param starts the characters that the pattern may begin with
/// @param pattern matches the mark alone
/// @param kind what the mark is
/// @param spoken what a [Kind#REPLACED] mark stands for
record FormattingMark(String starts, Pattern pattern, FormattingMark.Kind kind, String spoken) {
  static final int CONTEXT = 2;

  /// What a mark is, which also decides where it counts.
  enum Kind {
    /// A bullet, rule, heading or quotation mark, before the first word of a line.
    LINE_MARK,
    FENCE,
    CODE_SPAN,
    SCHEME,
    AUTOLINK_OPEN,
    AUTOLINK_CLOSE,
    /// A backslash that makes the next character plain text.
    ESCAPE,
    LINK_TARGET,
    /// Has no sound, but keeps two words apart.
    GAP,
    /// Has no sound.
    SILENT,
    REPLACED,
    /// Spoken as it is written.
    PLAIN,
    PIPE,
    STRONG_OPEN,
    STRONG_CLOSE,
    EMPHASIS_OPEN,
    EMPHASIS_CLOSE,
    TICKED_BOX,
    EMPTY_BOX,
    YES,
    NO
  }

  private static final String SCHEME = "(?i:https?://|ftps?://|wss?://|mailto:)(?=[\\p{L}\\p{N}])";
  private static final String ALONE = "\uFE0F?(?= {0,8}(?:[|,.\\r\\n]|\\z))";
  private static final String TAGS =
      "a|b|i|u|s|p|em|strong|br|hr|ul|ol|li|h[1-6]|div|span|code|pre|mark|small|sub|sup|speak"
          + "|table|tr|td|th|response|final|final_answer";

  /// In the order in which they are tried.
  private static final List<FormattingMark> ALL = all();

  private static final List<List<FormattingMark>> BY_ASCII_START =
      IntStream.range(0, 0x80)
          .mapToObj(c -> ALL.stream().filter(mark -> mark.starts.indexOf(c) >= 0).toList())
          .toList();
  private static final List<FormattingMark> NOT_ASCII =
      ALL.stream().filter(mark -> mark.starts.chars().anyMatch(c -> c >= 0x80)).toList();

  /// The marks that may begin with this character.
  static List<FormattingMark> startingWith(int c) {
    if (c < 0x80) {
      return BY_ASCII_START.get(c);
    }
    return Character.isLetter(c) ? List.of() : NOT_ASCII;
  }

  private static List<FormattingMark> all() {
    var all = new ArrayList<FormattingMark>();
    all.add(of("-*_", "([-*_])(?: ?\\1){2,80}+(?= {0,8}(?:[\\r\\n]|\\z))", Kind.LINE_MARK));
    all.add(of("-*#•·", "(?:[-*]|#{1,6})(?=\\s)|[•·]", Kind.LINE_MARK));
    // Before an amount, these two are signs.
    all.add(of(">+", "(?:>(?!=)|\\+(?= ))(?! ?[-\\p{Sc}]?\\d(?!\\d?[.)] ))", Kind.LINE_MARK));
    all.add(of("`~", "(?:`{3,8}|~{3,8})(?:[\\w+#-]{1,20}(?= ?[\\r\\n]))?", Kind.FENCE));
    all.add(of("`", "``?", Kind.CODE_SPAN));
    all.add(of("hHfFwWmM", SCHEME, Kind.SCHEME));
    all.add(of("\\", "\\\\(?=[*_`#|~<>$%&!.+{}-])", Kind.ESCAPE));
    all.add(of("\\", "\\\\(?:[()\\[\\]]|(?=[\\r\\n]))", Kind.GAP));
    all.add(
        of(
            "]",
            "\\]\\((?=<?(?:[a-z]{2,12}:\\S|[/#)]|\\.{1,2}/|[A-Za-z][\\w-]{0,60}[./]\\w))",
            Kind.LINK_TARGET));
    all.add(of("[", "\\[[xX]\\](?= )", Kind.TICKED_BOX));
    all.add(of("[", "\\[ \\](?= )", Kind.EMPTY_BOX));
    all.add(of("[", "\\[\\^\\w{1,12}\\]", Kind.GAP)); // A footnote's number.
    all.add(of("[]!", "[\\[\\]]|(?<!\\S)!\\[", Kind.GAP));
    all.add(replaced("<", "<sup>(?=-?\\d)", "^"));
    all.add(
        of("<", "</?(?:" + TAGS + ")(?: [a-z-]{1,20}=\"[^\"\\n]{0,200}\"){0,4} ?/?>", Kind.GAP));
    all.add(of("<", "<" + SCHEME, Kind.AUTOLINK_OPEN));
    all.add(of(">", ">", Kind.AUTOLINK_CLOSE));
    all.add(replaced("&", "&amp;", "&"));
    all.add(replaced("&", "&lt;", "<"));
    all.add(replaced("&", "&gt;", ">"));
    all.add(replaced("&", "&quot;", "\""));
    all.add(replaced("&", "&(?:apos|#39);", "'"));
    all.add(of("&", "&nbsp;", Kind.GAP));
    all.add(of("~", "~~", Kind.SILENT));
    all.add(of("|", "\\|\\|?", Kind.PIPE));
    addEmphasis(all, "*", "A-Za-z0-9");
    addEmphasis(all, "_", "\\p{L}\\p{N}@/=");
    all.add(of("✅✔✓☑", "(?<=[|:] ?)[✅✔✓☑]" + ALONE, Kind.YES));
    all.add(of("❌✖✗✘❎", "(?<=[|:] ?)[❌✖✗✘❎]" + ALONE, Kind.NO));
    all.add(replaced("⭐", "(?<=\\d ?|⭐\uFE0F?)⭐|⭐(?=\uFE0F?⭐)", "★"));
    all.add(replaced("➕", "(?<=\\d ?)➕", "+"));
    all.add(replaced("➖", "(?<=\\d ?)➖|➖(?=\\d)", "−"));
    all.add(replaced("✖", "(?<=\\d ?)✖", "×"));
    all.add(replaced("➗", "➗", "÷"));
    return List.copyOf(all);
  }

  /// A mark that none of these match is a sign, as in `*67` and `jo_ann`.
  ///
  /// @param word the characters after which the mark is inside a word
  private static void addEmphasis(List<FormattingMark> all, String mark, String word) {
    String m = Pattern.quote(mark);
    String twice = m + m;
    String outside = "(?<![" + word + "])";
    all.add(of(mark, twice, Kind.STRONG_CLOSE));
    // Hidden digits, or a blank to fill in.
    all.add(of(mark, m + "{4,80}|" + m + "{2,3}(?=[- ]" + twice + ")", Kind.PLAIN));
    all.add(of(mark, "(?<=\\S)" + m + "(?![A-Za-z0-9])", Kind.EMPHASIS_CLOSE));
    all.add(of(mark, outside + twice + "(?=\\S)", Kind.STRONG_OPEN));
    if (mark.equals("*")) {
      all.add(of(mark, "\\*\\*(?=\\p{L})", Kind.STRONG_OPEN));
      all.add(of(mark, "(?<=\\S)\\*\\*(?!\\d)", Kind.SILENT)); // Opened in an earlier text.
      String factor = "[\\d(\\p{Sc}](?![\\d*]{0,20}#)";
      all.add(replaced(mark, "(?<=[\\d)])\\*(?=" + factor + ")", "×"));
      all.add(replaced(mark, "(?<=[\\d)] )\\*(?= " + factor + ")", "×"));
    }
    // Before a capital, a mark opens emphasis. Otherwise its closing mark must follow: on the same
    // line before a letter, and in the same sentence before a digit, so that "press *1" does not
    // delay speech.
    String lead = "[^\\p{L}\\p{N}\\s]{0,3}";
    String inner = twice + "|(?<=[\\p{L}\\p{N}])_(?=[\\p{L}\\p{N}])|[^" + mark + "\\n";
    String closed = "){0,200}?(?<=\\S)" + m + "(?:" + twice + ")?(?![" + mark + "#@A-Za-z0-9])";
    String capital = "[\"“'(\\[¿¡*_]{0,3}\\p{Lu}";
    String words = lead + "\\p{L}(?:" + inner + "]" + closed;
    String number = lead + "\\p{N}(?:" + inner + ".!?。]|[.!?。](?=[^\\s\\p{L}])" + closed;
    all.add(
        of(
            mark,
            outside + m + "(?=" + String.join("|", capital, words, number) + ")",
            Kind.EMPHASIS_OPEN));
  }

  private static FormattingMark of(String starts, String regex, Kind kind) {
    return new FormattingMark(starts, Pattern.compile(regex), kind, "");
  }

  private static FormattingMark replaced(String starts, String regex, String spoken) {
    return new FormattingMark(starts, Pattern.compile(regex), Kind.REPLACED, spoken);
  }
}
