package dev.antiphon.media.internal.ring;

import org.jctools.queues.atomic.unpadded.SpscAtomicUnpaddedArrayQueue;
import org.jspecify.annotations.Nullable;

/// A bounded ring from one producer to one consumer.
///
/// The consumer usually has other sources too, so it owns its [Signal] and the producer wakes it.
///
/// **When full.** [#offer] returns false, and the producer may [#awaitRoom]. It is woken once half
/// the ring is free, so it refills in bursts instead of waking for every element.
public final class SpscRing<T> {
  private final SpscAtomicUnpaddedArrayQueue<T> queue;
  private final Signal room = new Signal();
  private final int lowWater;

  public SpscRing(int capacity) {
    if (capacity < 4 || Integer.bitCount(capacity) != 1) {
      throw new IllegalArgumentException("Capacity must be a power of two from 4: " + capacity);
    }
    queue = new SpscAtomicUnpaddedArrayQueue<>(capacity);
    lowWater = capacity / 2;
  }

  /// Producer only.
  public boolean offer(T element) {
    return queue.offer(element);
  }

  /// Producer only, after a refused offer. Returns false if the ring is still full at the deadline;
  /// true means offer again.
  public boolean awaitRoom(long deadlineNanos) throws InterruptedException {
    return room.awaitUntil(deadlineNanos) || queue.size() < queue.capacity();
  }

  /// Any thread: wakes a waiting producer, which checks again.
  public void wakeProducer() {
    room.wake();
  }

  /// Any thread.
  public int size() {
    return queue.size();
  }

  /// Consumer only.
  public @Nullable T peek() {
    return queue.peek();
  }

  /// Consumer only.
  public @Nullable T poll() {
    T element = queue.poll();
    if (element != null && queue.size() <= lowWater) {
      room.wake();
    }
    return element;
  }
}
