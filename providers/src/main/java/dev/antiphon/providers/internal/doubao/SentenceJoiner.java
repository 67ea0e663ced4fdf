package dev.antiphon.providers.internal.doubao;

import dev.antiphon.media.internal.text.Transcripts;
import dev.antiphon.providers.internal.transform.OutputRoute;

/// Writes a series of utterances or subtitles to a text channel, spaced as their scripts require.
public final class SentenceJoiner {
  private String tail = "";
  private boolean atStart = true;

  /// The next piece begins another sentence.
  public void begin() {
    atStart = true;
  }

  /// Adds a piece, unchanged unless it begins a sentence that needs a space before it.
  public void add(String piece, OutputRoute to) {
    if (piece.isEmpty()) {
      return;
    }
    to.text(atStart ? Transcripts.separator(tail, piece) + piece : piece);
    tail = piece;
    atStart = false;
  }
}
