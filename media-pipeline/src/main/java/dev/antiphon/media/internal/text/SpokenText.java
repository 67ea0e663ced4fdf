package dev.antiphon.media.internal.text;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Written text beside its spoken form, which lacks Markdown, URLs, code blocks and emoji.
///
/// Whitespace becomes one space or a line break. Markup that may be unfinished is held back, by a
/// few characters at most, so the result does not depend on how the text arrives.
@SuppressWarnings("JdkObsolete") // Matcher.hitEnd is what tells a stream to wait for more.
final class SpokenText {
  private static final Pattern MARKUP =
      Pattern.compile(
          """
          (?<fence>```)
          | (?<url>(?<![A-Za-z0-9])<?(?i:https?://|www\\.(?=[a-z0-9])))
          | (?<target>\\]\\()
          | (?<times>(?<=\\d)\\*(?=\\d) | (?<=\\d\\ )\\*(?=\\ \\d))
          | (?<gap></?[a-z]{1,8}\\ ?/?> | (?<!\\S)!\\[ | [\\[\\]_\\\\])
          | ~~ | [*`]
          """,
          Pattern.COMMENTS);
  private static final String MARKUP_STARTS = "`<hHwW]*![_\\~";

  /// Punctuation that follows a URL belongs to the sentence.
  private static final Pattern URL_END = Pattern.compile("[.,;:!?)'*]{0,4}(?:[^!-~]|[\"<|`]|\\z)");

  private static final Pattern FENCE_END = Pattern.compile("```");

  /// How much written text is kept for the patterns that look behind.
  private static final int CONTEXT = 2;

  private enum Within {
    PROSE,
    CODE_BLOCK,
    URL,
    LINK_TARGET
  }

  final StringBuilder spoken = new StringBuilder();

  private final StringBuilder written = new StringBuilder();
  private final Matcher markup = MARKUP.matcher(written).useTransparentBounds(true);
  private final Matcher urlEnd = URL_END.matcher(written);
  private final Matcher fenceEnd = FENCE_END.matcher(written);

  /// For each spoken character, its index in `written`.
  private int[] origins = new int[64];

  private int taken;
  private int read;
  private Within within = Within.PROSE;
  private int openParentheses;
  private int lastSpoken = '\n';

  /// Whether something was removed that keeps two words apart.
  private boolean gap;

  /// Adds written text. If it is the `last`, nothing is held back.
  void append(String text, boolean last) {
    written.append(text);
    boolean advanced = true;
    while (advanced && read < written.length()) {
      advanced =
          switch (within) {
            case PROSE -> readProse(last);
            case CODE_BLOCK -> skipUntil(fenceEnd, 3, last);
            case URL -> skipUntil(urlEnd, 0, last);
            case LINK_TARGET -> skipLinkTarget();
          };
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
    int gone = Math.max(0, taken - CONTEXT);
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

  private boolean readProse(boolean last) {
    int c = written.codePointAt(read);
    if (MARKUP_STARTS.indexOf(c) >= 0) {
      boolean found = markup.region(read, written.length()).lookingAt();
      if (markup.hitEnd() && !last) {
        return false;
      }
      if (found) {
        enterMarkup();
        return true;
      }
    } else if (read == written.length() - 1 && Character.isHighSurrogate((char) c) && !last) {
      return false;
    }
    readCharacter(c);
    read += Character.charCount(c);
    return true;
  }

  private void enterMarkup() {
    if (markup.start("fence") >= 0) {
      say('\n');
      within = Within.CODE_BLOCK;
    } else if (markup.start("url") >= 0) {
      within = Within.URL;
    } else if (markup.start("target") >= 0) {
      within = Within.LINK_TARGET;
      openParentheses = 1;
    } else if (markup.start("times") >= 0) {
      say('×');
    }
    gap |= within != Within.PROSE || markup.start("gap") >= 0;
    read = markup.end();
  }

  private void readCharacter(int c) {
    if (c == '\n' || c == '\r') {
      say('\n');
    } else if (Character.isWhitespace(c) || Character.isSpaceChar(c)) {
      if (lastSpoken > ' ') {
        say(' ');
      }
    } else if (c == '|') { // Between the cells of a table.
      say(',');
      say(' ');
    } else if (isSilent(c)) {
      gap = true;
    } else {
      if (gap && isSpacedLetter(lastSpoken) && isSpacedLetter(c)) {
        say(' ');
      }
      say(c);
    }
  }

  private boolean skipUntil(Matcher end, int endLength, boolean last) {
    boolean found = end.region(read, written.length()).lookingAt();
    if (end.hitEnd() && !last) {
      return false;
    }
    read += found ? endLength : 1;
    within = found ? Within.PROSE : within;
    return true;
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

  private void say(int c) {
    int at = spoken.length();
    if (at + 2 > origins.length) {
      origins = Arrays.copyOf(origins, 2 * origins.length);
    }
    origins[at] = read;
    origins[at + 1] = read + 1; // Counts only if this is a surrogate pair.
    spoken.appendCodePoint(c);
    lastSpoken = c;
    gap = false;
  }

  private boolean isSilent(int c) {
    if (c < 0x80) {
      return Character.isISOControl(c);
    }
    if (c == 0x200D) { // The joiner is part of an emoji, but also of words in some scripts.
      return gap;
    }
    return Character.isExtendedPictographic(c)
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
