package dev.antiphon.providers.doubao;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.pacing.TimedStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// Input that has been waiting, as it does through an outage.
final class LateInput implements TimedStream {
  private final long arrivalNanos;
  private final ChunkStream chunks;

  LateInput(Duration waited, Chunk... chunks) {
    arrivalNanos = System.nanoTime() - waited.toNanos();
    this.chunks = ChunkStream.of(chunks);
  }

  @Override
  public long arrivalNanos() {
    return arrivalNanos;
  }

  @Override
  public @Nullable Chunk next() throws InterruptedException {
    return chunks.next();
  }

  @Override
  public void abort(StreamException cause) {
    chunks.abort(cause);
  }
}
