package dev.antiphon.internal.relay;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.InputRing;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.pacing.TimedStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// An [InputRing] that keeps each chunk's time of arrival, under the same rules.
final class TimedRing implements TimedStream {
  private final InputRing ring;

  /// Twice the ring's size, so that a waiting write takes no slot that is still to be read.
  private final long[] arrivals;

  private int writeSlot;
  private int readSlot;
  private long lastArrival;

  TimedRing(int capacity) {
    ring = new InputRing(capacity);
    arrivals = new long[2 * capacity];
  }

  void write(Chunk chunk, long arrivalNanos, Duration timeout) throws InterruptedException {
    arrivals[writeSlot] = arrivalNanos;
    ring.write(chunk, timeout);
    writeSlot = (writeSlot + 1) % arrivals.length;
  }

  void close() {
    ring.close();
  }

  @Override
  public @Nullable Chunk next() throws InterruptedException {
    Chunk chunk = ring.next();
    if (chunk != null) {
      lastArrival = arrivals[readSlot];
      readSlot = (readSlot + 1) % arrivals.length;
    }
    return chunk;
  }

  @Override
  public long arrivalNanos() {
    return lastArrival;
  }

  @Override
  public void abort(StreamException cause) {
    ring.abort(cause);
  }
}
