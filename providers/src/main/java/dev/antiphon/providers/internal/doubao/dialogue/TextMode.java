package dev.antiphon.providers.internal.doubao.dialogue;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.transform.InputRoute;

/// The mode with no audio.
record TextMode(DialogueResponses responses) implements InputMode {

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
