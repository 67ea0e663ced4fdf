package dev.antiphon.agent;

/// What the server says by itself when a reply is slow or cannot be had.
///
/// @param filler fills a long wait, as "One moment." does
/// @param apology follows a turn that could not be answered, and should ask for it again
/// @param goodbye ends the call after three such turns in a row
public record Phrases(String filler, String apology, String goodbye) {
  /// Throws an [IllegalArgumentException] if a phrase is blank.
  public Phrases {
    if (filler.isBlank() || apology.isBlank() || goodbye.isBlank()) {
      throw new IllegalArgumentException("A filler, an apology and a goodbye must each have words");
    }
  }
}
