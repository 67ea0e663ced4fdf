package dev.antiphon.media.internal.text;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;

/// Written text beside its spoken form, which lacks only formatting: [FormattingMark] and emoji.
///
/// Whitespace becomes one space or a line break. A mark is held back until it is known whether it
/// is formatting, so the result does not depend on how the text arrives.
@SuppressWarnings("JdkObsolete") // Matcher.hitEnd is what tells a stream to wait for more.
final class SpokenText {
  private static final String SIGNS_AMONG_EMOJI = "©®™‼⁉↔♀♂★";

  private enum Within {
    PROSE,
    CODE_SPAN,
    CODE_BLOCK,
    LINK_TARGET
  }

  final StringBuilder spoken = new StringBuilder();

  private final StringBuilder written = new StringBuilder();
  private final boolean languageKnown;

  /// For each spoken character, its index in `written`.
  private int[] origins = new int[64];

  private int taken;
  private int read;
  private Within within = Within.PROSE;
  private int openParentheses;
  private int lastSpoken = '\n';
  private boolean lineBegun;
  private boolean tableRow;
  private boolean autolink;

  /// The marks of the emphasis that is open, as the bits of [#bit].
  private int strong;

  private int emphasis;

  /// Whether something was removed that keeps two words apart.
  private boolean gap;

  /// Whether symbols are replaced by their English names. Otherwise the synthesiser gets the
  /// symbol.
  private boolean english;

  /// The start of the word being spoken, kept apart since `spoken` may be discarded within it.
  private final StringBuilder word = new StringBuilder();

  /// @param language ISO 639-1, or empty to take the text for English until a letter or a word
  ///   shows otherwise
  SpokenText(String language) {
    languageKnown = !language.isEmpty();
    english = !languageKnown || language.equals("en");
  }

  /// Adds written text. If it is the `last`, nothing is held back.
  void append(String text, boolean last) {
    written.append(text);
    boolean advanced = true;
    while (advanced && read < written.length()) {
      advanced = within == Within.LINK_TARGET ? skipLinkTarget() : readNext(last);
    }
  }

  /// The written text not yet taken, as far as it gave the spoken text before `spokenEnd`.
  String takeWritten(int spokenEnd) {
    boolean beforeSpace = spokenEnd < spoken.length() && spoken.charAt(spokenEnd) <= ' ';
    return takeTo(beforeSpace ? origins[spokenEnd] : origins[spokenEnd - 1] + 1);
  }

  String takeRest() {
    return takeTo(written.length());
  }

  /// Forgets the first `count` spoken characters, and the written text that was taken.
  void discard(int count) {
    int gone = Math.max(0, taken - FormattingMark.CONTEXT);
    if (count > 0 || gone > 0) {
      spoken.delete(0, count);
      written.delete(0, gone);
      taken -= gone;
      read -= gone;
      for (int i = 0; i < spoken.length(); i++) {
        origins[i] = origins[i + count] - gone;
      }
    }
  }

  private String takeTo(int end) {
    int from = taken;
    taken = Math.max(from, end);
    return written.substring(from, taken);
  }

  /// Reads one mark or character, or returns false to wait for more.
  private boolean readNext(boolean last) {
    int c = written.codePointAt(read);
    if (read == written.length() - 1 && Character.isHighSurrogate((char) c) && !last) {
      return false;
    }
    List<FormattingMark> marks = FormattingMark.startingWith(c);
    for (int i = 0; i < marks.size(); i++) {
      FormattingMark mark = marks.get(i);
      if (mark.starts().indexOf(c) >= 0 && counts(mark.kind(), c)) {
        Matcher match = mark.pattern().matcher(written).useTransparentBounds(true);
        boolean found = match.region(read, written.length()).lookingAt();
        if (match.hitEnd() && !last) {
          return false;
        }
        if (found) {
          readMark(mark, c, match.end());
          return true;
        }
      }
    }
    if ((c == '*' || c == '_') && english && !languageKnown) {
      Matcher ahead = NonEnglishWords.AHEAD.matcher(written).region(read, written.length());
      english = !ahead.lookingAt();
      if (english && ahead.hitEnd() && !last) {
        return false;
      }
    }
    readCharacter(c);
    read += Character.charCount(c);
    return true;
  }

  /// Whether a mark of this kind can stand here.
  private boolean counts(FormattingMark.Kind kind, int c) {
    boolean prose = within == Within.PROSE;
    return switch (kind) {
      case FENCE, CODE_SPAN -> true;
      case SCHEME -> !isInWord();
      case LINE_MARK, TICKED_BOX, EMPTY_BOX -> prose && !lineBegun;
      case AUTOLINK_CLOSE -> autolink;
      case STRONG_CLOSE -> prose && (strong & bit(c)) != 0;
      case EMPHASIS_CLOSE -> prose && (emphasis & bit(c)) != 0;
      default -> prose;
    };
  }

  private boolean isInWord() {
    return read > 0
        && written.charAt(read - 1) < 0x80
        && Character.isLetterOrDigit(written.charAt(read - 1));
  }

  private static int bit(int mark) {
    return mark == '*' ? 1 : 2;
  }

  private void readMark(FormattingMark mark, int c, int end) {
    int next = end;
    switch (mark.kind()) {
      case FENCE -> within = within == Within.CODE_BLOCK ? Within.PROSE : Within.CODE_BLOCK;
      case CODE_SPAN -> {
        if (within != Within.CODE_BLOCK) { // Inside a word it stands for an apostrophe.
          within = within == Within.PROSE && !isInWord() ? Within.CODE_SPAN : Within.PROSE;
        }
      }
      case LINK_TARGET -> {
        within = Within.LINK_TARGET;
        openParentheses = 1;
        gap = true;
      }
      case AUTOLINK_OPEN, AUTOLINK_CLOSE -> {
        autolink = !autolink;
        gap = true;
      }
      case ESCAPE -> {
        read = next++;
        readCharacter(written.charAt(read));
      }
      case PIPE -> readPipes(end);
      case STRONG_OPEN -> strong |= bit(c);
      case STRONG_CLOSE -> strong &= ~bit(c);
      case EMPHASIS_OPEN -> emphasis |= bit(c);
      case EMPHASIS_CLOSE -> emphasis &= ~bit(c);
      case TICKED_BOX -> sayName("Done:", '✓');
      case EMPTY_BOX -> sayName("To do:", '☐');
      case YES -> sayName("yes", '✓');
      case NO -> sayName("no", '✗');
      case REPLACED -> say(mark.spoken().charAt(0));
      case PLAIN -> sayWritten(end);
      case GAP, SCHEME -> gap = true;
      case LINE_MARK, SILENT -> {}
    }
    read = next;
  }

  /// A pipe is a pause between the cells of a table, and wherever it stands between spaces.
  private void readPipes(int end) {
    tableRow |= !lineBegun;
    boolean spaced = lastSpoken == ' ' && end < written.length() && written.charAt(end) == ' ';
    if (tableRow || (spaced && end == read + 1)) {
      say(',');
      say(' ');
    } else {
      sayWritten(end);
    }
  }

  private void readCharacter(int c) {
    if (c == '\n' || c == '\r') {
      endLine(c == '\n' && read > 0 && written.charAt(read - 1) == '\n');
    } else if (Character.isWhitespace(c) || Character.isSpaceChar(c)) {
      if (lastSpoken > ' ') {
        say(' ');
      }
    } else if (c == '*' || c == '_') { // Many voices take these for Markdown, and skip them.
      sayName(c == '*' ? "star" : "underscore", (char) c);
    } else if (isSilent(c)) {
      gap = true;
    } else {
      if (gap && isSpacedLetter(lastSpoken) && (isSpacedLetter(c) || c == '#')) {
        say(' ');
      }
      english &= languageKnown || c < 0x80 || !Character.isLetter(c);
      say(c);
    }
  }

  private void endLine(boolean blank) {
    say('\n');
    tableRow = false;
    autolink = false;
    within = within == Within.CODE_SPAN ? Within.PROSE : within;
    if (blank) {
      strong = 0;
      emphasis = 0;
    }
  }

  private boolean skipLinkTarget() {
    char c = written.charAt(read);
    openParentheses += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (c == '\n' || openParentheses == 0) {
      within = Within.PROSE;
    }
    read += c == '\n' ? 0 : 1;
    return true;
  }

  private void sayName(String name, char sign) {
    if (!english) {
      say(sign);
      return;
    }
    if (lastSpoken > ' ' && "(\"'“‘".indexOf(lastSpoken) < 0) {
      say(' ');
    }
    name.chars().forEach(this::say);
    gap = true;
  }

  private void sayWritten(int end) {
    for (; read < end; read++) {
      say(written.charAt(read));
    }
  }

  private void say(int c) {
    int at = spoken.length();
    if (at + 2 > origins.length) {
      origins = Arrays.copyOf(origins, 2 * origins.length);
    }
    origins[at] = read;
    origins[at + 1] = read + 1; // Counts only if this is a surrogate pair.
    spoken.appendCodePoint(c);
    if (english && !languageKnown) {
      judgeLanguage(c);
    }
    lastSpoken = c;
    lineBegun = c != '\n' && (lineBegun || c != ' ');
    gap = false;
  }

  private void judgeLanguage(int c) {
    if (c <= ' ') {
      english = !NonEnglishWords.isCommon(word);
      word.setLength(0);
    } else if (word.length() <= NonEnglishWords.LONGEST_WORD) {
      word.appendCodePoint(c);
    }
  }

  private boolean isSilent(int c) {
    if (c < 0x80) {
      return Character.isISOControl(c);
    }
    if (c == 0x200D) { // The joiner is part of an emoji, but also of words in some scripts.
      return gap;
    }
    return (Character.isExtendedPictographic(c) && SIGNS_AMONG_EMOJI.indexOf(c) < 0)
        || Character.isEmojiComponent(c)
        || Character.getType(c) == Character.SURROGATE
        || c == 0xFE0E
        || c == 0xFEFF
        || c == 0x200B;
  }

  private static boolean isSpacedLetter(int c) {
    return Character.isLetterOrDigit(c) && !Character.isIdeographic(c);
  }
}
