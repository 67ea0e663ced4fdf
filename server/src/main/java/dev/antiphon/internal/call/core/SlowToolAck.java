package dev.antiphon.internal.call.core;

import java.time.Duration;

/// What is said when a tool that the server runs is slow, and the reply has been silent so far.
///
/// @param delay how long the tool may run first; zero says nothing
/// @param text the phrase, or empty for a short one in the caller's language
public record SlowToolAck(Duration delay, String text) {
  public static final SlowToolAck OFF = new SlowToolAck(Duration.ZERO, "");

  String phraseFor(String userText) {
    if (!text.isEmpty()) {
      return text;
    }
    return userText.codePoints().anyMatch(Character::isIdeographic) ? "请稍等。" : "One moment.";
  }
}
