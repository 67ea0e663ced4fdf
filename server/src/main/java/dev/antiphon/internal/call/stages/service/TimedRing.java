package dev.antiphon.internal.call.stages.service;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.InputRing;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.pacing.TimedStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// An [InputRing] that keeps each chunk's time of arrival, and can give the latest again. Its rules
/// are the same.
final class TimedRing implements TimedStream {
  /// More than a transform reads ahead.
  private static final int RECENT = 128;

  private final @Nullable Chunk[] recent = new Chunk[RECENT];
  private final long[] recentArrivals = new long[RECENT];
  private final InputRing ring;

  /// Twice the ring's size, so that a waiting write takes no slot that is still to be read.
  private final long[] arrivals;

  private int writeSlot;
  private long polled;
  private long given;
  private long writtenBytes;
  private volatile long forgottenBytes;

  TimedRing(int capacity) {
    ring = new InputRing(capacity);
    arrivals = new long[2 * capacity];
  }

  void write(Chunk chunk, long arrivalNanos, Duration timeout) throws InterruptedException {
    arrivals[writeSlot] = arrivalNanos;
    ring.write(chunk, timeout);
    writtenBytes += audioBytes(chunk);
    writeSlot = (writeSlot + 1) % arrivals.length;
  }

  /// For the producer: the audio that waits, or is kept to be given again.
  long audioBytes() {
    return writtenBytes - forgottenBytes;
  }

  static int audioBytes(@Nullable Chunk chunk) {
    return chunk != null && chunk.part() instanceof Chunk.Audio audio ? audio.bytes().length : 0;
  }

  void close() {
    ring.close();
  }

  @Override
  @SuppressWarnings("NonAtomicVolatileUpdate") // The consumer is the only writer.
  public @Nullable Chunk next() throws InterruptedException {
    int slot = (int) (given % RECENT);
    if (given == polled) {
      Chunk chunk = ring.next();
      if (chunk == null) {
        return null;
      }
      forgottenBytes += audioBytes(recent[slot]);
      recent[slot] = chunk;
      recentArrivals[slot] = arrivals[(int) (polled++ % arrivals.length)];
    }
    given++;
    return recent[slot];
  }

  /// Between two consumers: the second gets the last `count` chunks of the first.
  void rewind(long count) {
    given = Math.max(given - count, polled - RECENT);
  }

  @Override
  public long arrivalNanos() {
    return recentArrivals[Math.floorMod(given - 1, RECENT)];
  }

  @Override
  public void abort(StreamException cause) {
    ring.abort(cause);
  }
}
