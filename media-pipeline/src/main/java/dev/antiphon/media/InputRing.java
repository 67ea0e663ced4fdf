package dev.antiphon.media;

import dev.antiphon.media.internal.ring.Signal;
import dev.antiphon.media.internal.ring.SpscRing;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/// A transform's input: a bounded ring that pushes back on its producer.
///
/// **Threads.** One producer writes, closes and fails it; one consumer calls [#next]; any thread
/// aborts it.
///
/// **When full.** [#write] waits for room until its deadline.
public final class InputRing implements ChunkStream {
  private record Ending(@Nullable StreamException cause, boolean aborted) {}

  private final SpscRing<Chunk> ring;
  private final Signal arrived = new Signal();
  private final AtomicReference<@Nullable Ending> ending = new AtomicReference<>();

  /// A ring of `capacity` chunks, which must be a power of two.
  public InputRing(int capacity) {
    ring = new SpscRing<>(capacity);
  }

  /// Queues the chunk, waiting up to `timeout` for room.
  ///
  /// @throws StreamException if the stream has ended, or no room came in time
  public void write(Chunk chunk, Duration timeout) throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (true) {
      Ending end = ending.get();
      if (end != null) {
        throw end.cause() != null ? end.cause() : new StreamException("The input is closed");
      }
      if (ring.offer(chunk)) {
        arrived.wake();
        return;
      }
      if (!ring.awaitRoom(deadline)) {
        throw new StreamException("The provider stopped reading its input", "timeout", true, null);
      }
    }
  }

  /// Ends the stream: the reader gets what is queued, then null.
  public void close() {
    end(new Ending(null, false));
  }

  /// Ends the stream: the reader gets what is queued, then the cause.
  public void fail(StreamException cause) {
    end(new Ending(cause, false));
  }

  @Override
  public void abort(StreamException cause) {
    end(new Ending(cause, true));
  }

  private void end(Ending end) {
    if (ending.compareAndSet(null, end)) {
      arrived.wake();
      ring.wakeProducer();
    }
  }

  @Override
  public @Nullable Chunk next() throws InterruptedException {
    while (true) {
      Ending end = ending.get(); // Read first: every chunk written before it is then visible.
      Chunk chunk = end != null && end.aborted() ? null : ring.poll();
      if (chunk != null) {
        return chunk;
      }
      if (end == null) {
        arrived.await();
      } else if (end.cause() != null) {
        throw end.cause();
      } else {
        return null;
      }
    }
  }
}
