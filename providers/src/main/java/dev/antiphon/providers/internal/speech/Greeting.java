package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.Chunk;
import org.jspecify.annotations.Nullable;

/// The input chunk that has a speech-to-speech adapter say something word for word, as a response.
/// It belongs before the user's first input.
public final class Greeting {
  private static final String LABEL = "antiphon.greeting";

  private Greeting() {}

  public static Chunk of(String text) {
    return Chunk.route(LABEL, Chunk.Role.MODEL, "", LABEL).text(text).beginning().ending();
  }

  /// Null for any other chunk.
  public static @Nullable String textOf(Chunk chunk) {
    return chunk.label().equals(LABEL) && chunk.part() instanceof Chunk.Text part
        ? part.text()
        : null;
  }
}
