package dev.antiphon.media.internal.text;

/// Puts pieces of speech together as text.
public final class Transcripts {
  /// From the CJK radicals on, scripts and their punctuation take no spaces; Hangul does.
  private static final int FIRST_UNSPACED = 0x2E80;

  private Transcripts() {}

  /// The two, trimmed, with their [#separator] between them.
  public static String join(String first, String second) {
    String before = first.strip();
    String after = second.strip();
    return before + separator(before, after) + after;
  }

  /// A space, unless one is there already, a side is empty, or both are Chinese or Japanese.
  public static String separator(CharSequence before, CharSequence after) {
    if (before.isEmpty() || after.isEmpty()) {
      return "";
    }
    int last = Character.codePointBefore(before, before.length());
    int first = Character.codePointAt(after, 0);
    boolean spaced = Character.isWhitespace(last) || Character.isWhitespace(first);
    return spaced || (isUnspaced(last) && isUnspaced(first)) ? "" : " ";
  }

  private static boolean isUnspaced(int codePoint) {
    return codePoint >= FIRST_UNSPACED
        && Character.UnicodeScript.of(codePoint) != Character.UnicodeScript.HANGUL;
  }
}
