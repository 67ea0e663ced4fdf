package dev.antiphon.media.internal.pacing;

import dev.antiphon.media.ChunkStream;

/// A stream that knows how long its chunks have waited, so that a backlog of live audio is not
/// mistaken for a file sent faster than it plays.
public interface TimedStream extends ChunkStream {

  /// When the chunk that [#next] gave last arrived, by [System#nanoTime]. For the consumer only.
  long arrivalNanos();

  /// The oldest of the chunks that were read ahead has been put to use. One thread calls it.
  default void used() {}
}
