package dev.antiphon.media.internal.ring;

import java.util.function.Supplier;
import org.jctools.queues.atomic.MpmcAtomicArrayQueue;

/// Buffers that a call borrows for one operation. A buffer for each call would leave the
/// processor's cache between frames; these few stay cached, and an idle call holds none. Any thread
/// may use it.
///
/// **Buffers.** One may hold another call's data, so only what is written to it may be read.
///
/// **When full.** A returned buffer is dropped, and garbage collected.
public class ScratchPool<T> {
  private final MpmcAtomicArrayQueue<T> spare;
  private final Supplier<T> maker;

  public ScratchPool(Supplier<T> maker) {
    this(maker, 8 * Runtime.getRuntime().availableProcessors());
  }

  public ScratchPool(Supplier<T> maker, int maxSpare) {
    spare = new MpmcAtomicArrayQueue<>(maxSpare);
    this.maker = maker;
  }

  public T take() {
    T buffer = spare.relaxedPoll();
    return buffer == null ? maker.get() : buffer;
  }

  /// The borrower must not touch it again. One that is never given back is no leak.
  public void giveBack(T buffer) {
    spare.relaxedOffer(buffer);
  }
}
