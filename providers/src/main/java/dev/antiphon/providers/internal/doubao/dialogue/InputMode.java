package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;

/// How one input mode takes the user's turns. The defaults are those of a mode with no audio.
interface InputMode {

  /// Offers speech or a control-only chunk, as `Transform.accept` does.
  boolean accept(Chunk chunk);

  /// Whether a cancel acts as soon as it is read, and not in its turn.
  default boolean cancelsAtOnce() {
    return false;
  }

  /// Whether the user is in the middle of a turn, so that there is nothing to cancel.
  default boolean isCapturing() {
    return false;
  }

  /// Whether the route that this chunk ends, which has had text, has audio open too.
  default boolean hasAudioOn(Chunk routeEnd) {
    return false;
  }

  /// Gets ready for a text turn that ends with this chunk.
  default TextAdmission admitText(Chunk last) {
    return TextAdmission.ACCEPT;
  }

  enum TextAdmission {
    ACCEPT,
    WAIT,
    REFUSE
  }

  default void recognised(DialogueEvent.Recognition event) {}

  default void sessionOpened() {}

  default void sessionLost(Chunk.Failure cause) {}

  default void inputEnded() {}

  /// Whether input that has ended still waits to be sent or answered.
  default boolean hasPendingTurn() {
    return false;
  }
}
