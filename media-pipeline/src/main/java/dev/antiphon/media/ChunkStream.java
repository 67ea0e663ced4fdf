package dev.antiphon.media;

import org.jspecify.annotations.Nullable;

/// An ordered sequence of chunks, pulled by one reader at a time.
///
/// It ends in one of three ways, and the first ending wins: it is *closed* (queued chunks, then
/// null), it *fails* (queued chunks, then the cause) or it is *aborted* (the cause at once).
public interface ChunkStream {

  /// Waits for the next chunk, for as long as the producer's [Scope] lives.
  ///
  /// @return the chunk, or null once the stream is closed and empty
  /// @throws StreamException if the stream failed or was aborted
  @Nullable Chunk next() throws InterruptedException;

  /// Ends the stream at once and drops what is queued. Any thread may call it.
  void abort(StreamException cause);

  /// A closed stream that holds these chunks.
  static ChunkStream of(Chunk... chunks) {
    var stream = new OutputBuffer();
    for (Chunk chunk : chunks) {
      stream.append(chunk);
    }
    stream.close();
    return stream;
  }
}
