package dev.antiphon.providers.openai;

/// Removes `<think>…</think>` from streamed text, wherever the tags are cut.
final class ThinkFilter {
  private static final String OPEN = "<think>";
  private static final String CLOSE = "</think>";

  /// What may be the start of a tag.
  private String held = "";

  private boolean thinking;

  /// The part of the text so far that is newly known to be for the listener.
  String accept(String delta) {
    if (held.isEmpty() && delta.indexOf('<') < 0) {
      return thinking ? "" : delta;
    }
    String text = held + delta;
    held = "";
    var said = new StringBuilder();
    int at = 0;
    while (at < text.length()) {
      if (text.startsWith(OPEN, at) || text.startsWith(CLOSE, at)) {
        thinking = text.startsWith(OPEN, at);
        at += thinking ? OPEN.length() : CLOSE.length();
      } else if (endsInPartOf(OPEN, text, at) || endsInPartOf(CLOSE, text, at)) {
        held = text.substring(at);
        break;
      } else {
        if (!thinking) {
          said.append(text.charAt(at));
        }
        at++;
      }
    }
    return said.toString();
  }

  /// What was held back for a tag that never came.
  String rest() {
    return thinking ? "" : held;
  }

  boolean isThinking() {
    return thinking;
  }

  private static boolean endsInPartOf(String tag, String text, int at) {
    return text.regionMatches(at, tag, 0, text.length() - at);
  }
}
