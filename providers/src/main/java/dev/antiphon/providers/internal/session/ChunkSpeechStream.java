package dev.antiphon.providers.internal.session;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.StreamException;
import org.jspecify.annotations.Nullable;

/// Reads each route of a transformer's audio as a sentence. Text is skipped.
final class ChunkSpeechStream implements SpeechStream {
  private final ChunkStream output;
  private @Nullable String openRoute;

  /// A route may end twice: its audio, and then all of it.
  private @Nullable String endedRoute;

  private boolean atEnd;

  ChunkSpeechStream(ChunkStream output) {
    this.output = output;
  }

  @Override
  public @Nullable Part next() throws InterruptedException {
    while (!atEnd) {
      Chunk chunk = output.next();
      if (chunk == null) {
        if (openRoute != null) {
          throw new StreamException("The synthesiser's output ended in mid-sentence");
        }
        return null;
      }
      if (chunk.failure() != null) {
        throw Failure.of(chunk.failure()).toException();
      }
      if (chunk.part() instanceof Chunk.Text || chunk.streamId().equals(endedRoute)) {
        continue;
      }
      openRoute = openRoute == null ? chunk.streamId() : openRoute;
      atEnd = chunk.eos();
      if (chunk.part() instanceof Chunk.Audio audio && audio.bytes().length > 0) {
        return new Audio(audio.format(), audio.bytes());
      }
    }
    endedRoute = "".equals(openRoute) ? null : openRoute;
    openRoute = null;
    atEnd = false;
    return new SentenceEnd();
  }
}
