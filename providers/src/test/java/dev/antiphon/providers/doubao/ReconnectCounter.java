package dev.antiphon.providers.doubao;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Transformer;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.ReconnectListener;
import java.util.concurrent.atomic.AtomicInteger;

/// Counts the reconnects that transforms report to their input.
final class ReconnectCounter {
  private final AtomicInteger count = new AtomicInteger();

  Transformer watch(Transformer adapter) {
    return (scope, input) -> adapter.transform(scope, new Input(input, count));
  }

  int count() {
    return count.get();
  }

  private record Input(ChunkStream chunks, AtomicInteger count)
      implements ChunkStream, ReconnectListener {
    @Override
    public Chunk next() throws InterruptedException {
      return chunks.next();
    }

    @Override
    public void abort(StreamException cause) {
      chunks.abort(cause);
    }

    @Override
    public void reconnected(Failure cause) {
      count.incrementAndGet();
    }
  }
}
