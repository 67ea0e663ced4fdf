package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;

/// Gathers one route of the user's text, since the service takes only whole messages. Text on
/// another route replaces a message that has not ended.
final class TextTurnBuffer {
  /// Several times what the model's context holds.
  static final int MAX_CHARS = 65_536;

  private final StringBuilder text = new StringBuilder();
  private String id = "";
  private boolean open;
  private boolean routeOpen;

  /// Whether the chunk is text, or the EOS of the route that the latest text was on.
  boolean wants(Chunk chunk) {
    return chunk.part() instanceof Chunk.Text
        || (routeOpen && chunk.part() == null && chunk.eos() && !chunk.bos() && endsRoute(chunk));
  }

  /// The whole message if this chunk completes it, otherwise empty. It changes nothing.
  String completedBy(Chunk chunk) {
    if (!chunk.eos() || chunk.failure() != null) {
      return "";
    }
    String added = chunk.part() instanceof Chunk.Text part ? part.text() : "";
    return (continues(chunk) ? text + added : added).strip();
  }

  void take(Chunk chunk) {
    if (!continues(chunk)) {
      text.setLength(0);
      id = owns(chunk) ? id : chunk.streamId();
    }
    open = !chunk.eos();
    routeOpen = chunk.part() != null;
    if (open && chunk.part() instanceof Chunk.Text part && text.length() <= MAX_CHARS) {
      text.append(part.text());
    }
  }

  /// Once the text has ended, an EOS with no id is more likely the end of later speech.
  private boolean endsRoute(Chunk chunk) {
    return open ? owns(chunk) : chunk.streamId().equals(id);
  }

  private boolean continues(Chunk chunk) {
    return open && owns(chunk) && !(chunk.part() instanceof Chunk.Text part && part.replaces());
  }

  private boolean owns(Chunk chunk) {
    return chunk.streamId().isEmpty() || chunk.streamId().equals(id);
  }
}
