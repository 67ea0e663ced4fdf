package dev.antiphon.providers.internal.doubao.ast;

import dev.antiphon.providers.internal.doubao.SentenceJoiner;
import dev.antiphon.providers.internal.transform.OutputRoute;
import java.util.function.Supplier;

/// One track of subtitles. Each comes as sub-word pieces and then whole, or only whole.
final class SubtitleTrack {
  private static final int MAX_REMEMBERED_CHARS = 16 << 10;

  private SentenceJoiner sentences = new SentenceJoiner();
  private final StringBuilder pieces = new StringBuilder();
  private boolean open;

  /// Whether a subtitle has begun and not ended.
  boolean isOpen() {
    return open;
  }

  /// What follows goes to another channel, so it needs no space before it.
  void newChannel() {
    sentences = new SentenceJoiner();
  }

  void start() {
    open = true;
    pieces.setLength(0);
    sentences.begin();
  }

  /// `to` is asked for its route only when there is text.
  void piece(String piece, Supplier<OutputRoute> to) {
    if (!open) {
      start();
    }
    if (!piece.isEmpty()) {
      sentences.add(piece, to.get());
      if (pieces.length() < MAX_REMEMBERED_CHARS) {
        pieces.append(piece);
      }
    }
  }

  /// Adds whatever the whole text has beyond the pieces. If it contradicts them, they stand.
  void end(String whole, Supplier<OutputRoute> to) {
    String sent = open ? pieces.toString().stripLeading() : "";
    if (sent.length() < MAX_REMEMBERED_CHARS && whole.stripLeading().startsWith(sent)) {
      piece(whole.stripLeading().substring(sent.length()), to);
    }
    open = false;
  }
}
