package dev.antiphon.media.internal.ring;

import java.util.concurrent.atomic.AtomicLong;

/// A ring of PCM samples from one producer to one consumer.
///
/// The consumer copies with [#peek] and gives the room back with [#skip], so an empty ring also
/// means that the consumer has finished with everything in it.
///
/// **When full.** [#write] takes what fits, and the producer may [#awaitRoom].
public final class SampleRing {
  private final short[] samples;
  private final Signal room = new Signal();
  private final AtomicLong written = new AtomicLong();
  private final AtomicLong read = new AtomicLong();

  public SampleRing(int capacity) {
    if (Integer.bitCount(capacity) != 1) {
      throw new IllegalArgumentException("Capacity must be a power of two: " + capacity);
    }
    samples = new short[capacity];
  }

  /// Producer only. Returns how many samples fitted.
  public int write(short[] source, int offset, int count) {
    long position = written.getPlain();
    int taken = Math.min(count, samples.length - (int) (position - read.get()));
    int index = (int) (position & (samples.length - 1));
    int beforeWrap = Math.min(taken, samples.length - index);
    System.arraycopy(source, offset, samples, index, beforeWrap);
    System.arraycopy(source, offset + beforeWrap, samples, 0, taken - beforeWrap);
    written.set(position + taken);
    return taken;
  }

  /// Producer only. Waits for the consumer to leave the ring at most half full, and returns false
  /// at the deadline.
  public boolean awaitRoom(long deadlineNanos) throws InterruptedException {
    return room.awaitUntil(deadlineNanos);
  }

  /// Any thread: wakes a waiting producer, which checks again.
  public void wakeProducer() {
    room.wake();
  }

  public long written() {
    return written.get();
  }

  public long read() {
    return read.get();
  }

  public int size() {
    long consumed = read.get();
    return (int) (written.get() - consumed);
  }

  /// Consumer only. Fills `target` from the oldest samples, of which there must be enough.
  public void peek(short[] target) {
    int index = (int) (read.getPlain() & (samples.length - 1));
    int beforeWrap = Math.min(target.length, samples.length - index);
    System.arraycopy(samples, index, target, 0, beforeWrap);
    System.arraycopy(samples, 0, target, beforeWrap, target.length - beforeWrap);
  }

  /// Consumer only.
  public void skip(int count) {
    read.set(read.getPlain() + count);
    if (size() <= samples.length / 2) {
      room.wake();
    }
  }
}
