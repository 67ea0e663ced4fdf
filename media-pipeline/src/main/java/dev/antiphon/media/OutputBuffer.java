package dev.antiphon.media;

import dev.antiphon.media.internal.ring.Signal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// A transform's output: it grows, so that a slow consumer never blocks a provider's receive loop.
///
/// **Threads.** Any thread appends and ends it; one thread at a time calls [#next].
///
/// **When full.** Producers cap each response. As a last resort, the stream fails once 64 MiB is
/// unread.
public final class OutputBuffer implements ChunkStream {
  private static final long MAX_UNREAD_BYTES = 64L << 20;
  private static final int CHUNK_OVERHEAD_BYTES = 128;

  private final Deque<Chunk> unread = new ArrayDeque<>();
  private final Signal arrived = new Signal();
  private long unreadBytes;
  private boolean ended;
  private @Nullable StreamException cause;

  /// Queues the chunk without blocking. Returns false, and drops it, if the stream has ended.
  public synchronized boolean append(Chunk chunk) {
    if (unreadBytes + weight(chunk) > MAX_UNREAD_BYTES) {
      fail(new StreamException("More than 64 MiB of output is unread", "output_full", false, null));
    }
    if (ended) {
      return false;
    }
    unread.add(chunk);
    unreadBytes += weight(chunk);
    arrived.wake();
    return true;
  }

  /// Takes back the unread chunks that match, and returns them in order.
  public synchronized List<Chunk> withdraw(Predicate<Chunk> unwanted) {
    List<Chunk> withdrawn = unread.stream().filter(unwanted).toList();
    unread.removeIf(unwanted);
    unreadBytes -= withdrawn.stream().mapToLong(OutputBuffer::weight).sum();
    return withdrawn;
  }

  /// Ends the stream: the reader gets what is queued, then null.
  public synchronized void close() {
    ended = true;
    arrived.wake();
  }

  /// Ends the stream: the reader gets what is queued, then the cause.
  public synchronized void fail(StreamException reason) {
    if (!ended) {
      cause = reason;
      close();
    }
  }

  @Override
  public synchronized void abort(StreamException reason) {
    if (!ended) {
      withdraw(_ -> true);
      fail(reason);
    }
  }

  @Override
  public @Nullable Chunk next() throws InterruptedException {
    while (true) {
      synchronized (this) {
        Chunk chunk = unread.poll();
        if (chunk != null) {
          unreadBytes -= weight(chunk);
          return chunk;
        }
        if (cause != null) {
          throw cause;
        }
        if (ended) {
          return null;
        }
      }
      arrived.await();
    }
  }

  private static long weight(Chunk chunk) {
    return CHUNK_OVERHEAD_BYTES
        + switch (chunk.part()) {
          case Chunk.Audio audio -> audio.bytes().length;
          case Chunk.Text text -> 2L * text.text().length();
          case null -> 0;
        };
  }
}
