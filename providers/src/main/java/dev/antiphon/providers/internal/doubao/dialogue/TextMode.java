package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.transform.InputRoute;

/// The mode with no audio.
final class TextMode implements InputMode {
  private final DialogueResponses responses;

  TextMode(DialogueResponses responses) {
    this.responses = responses;
  }

  @Override
  public boolean accept(Chunk chunk) {
    if (chunk.part() != null) {
      throw InputRoute.invalid("Doubao Dialogue takes no audio in text mode");
    }
    if (chunk.bos()) {
      responses.interrupt();
    }
    return true;
  }
}
