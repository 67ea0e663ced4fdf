package dev.antiphon.providers.internal.transform;

import static java.util.Objects.requireNonNull;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.pacing.TimedStream;
import dev.antiphon.media.internal.ring.Signal;
import org.jspecify.annotations.Nullable;

/// Reads a transform's input a little ahead of its loop, which must not block on it.
///
/// **Threads.** [#run] has a thread of its own; the rest is for the loop.
///
/// **When full.** It stops reading until half of it is free, and the input pushes back.
final class ReadAhead {
  private static final int CAPACITY = 64;

  private final @Nullable Chunk[] chunks = new Chunk[CAPACITY];
  private final long[] arrivals = new long[CAPACITY];
  private final Signal room = new Signal();
  private final ChunkStream input;
  private final Signal loop;
  private final long origin;

  private volatile long read;
  private volatile long removed;
  private long previewed;
  private volatile boolean closed;
  private volatile @Nullable StreamException failure;

  ReadAhead(ChunkStream input, Signal loop, long origin) {
    this.input = input;
    this.loop = loop;
    this.origin = origin;
  }

  void run() throws InterruptedException {
    try {
      long count = 0;
      for (Chunk chunk = input.next(); chunk != null; chunk = input.next()) {
        while (count - removed == CAPACITY) {
          room.await();
        }
        chunks[slot(count)] = chunk;
        long arrival =
            input instanceof TimedStream timed ? timed.arrivalNanos() : System.nanoTime();
        arrivals[slot(count)] = arrival - origin;
        read = ++count;
        loop.wake();
      }
      closed = true;
    } catch (StreamException e) {
      failure = e;
    } catch (RuntimeException e) {
      failure = new StreamException("The input failed: " + e, "internal", false, e);
    }
    loop.wake();
  }

  void preview(Transform transform) {
    while (previewed < read) {
      transform.preview(requireNonNull(chunks[slot(previewed++)]));
    }
  }

  /// The oldest chunk that has been previewed and not removed.
  @Nullable Chunk peek() {
    return removed < previewed ? chunks[slot(removed)] : null;
  }

  long arrival() {
    return arrivals[slot(removed)];
  }

  void remove() {
    long count = removed;
    chunks[slot(count)] = null;
    removed = ++count;
    if (input instanceof TimedStream timed) {
      timed.used();
    }
    if (read - count <= CAPACITY / 2) {
      room.wake();
    }
  }

  boolean isClosed() {
    return closed;
  }

  @Nullable StreamException failure() {
    return failure;
  }

  private static int slot(long index) {
    return (int) (index % CAPACITY);
  }
}
