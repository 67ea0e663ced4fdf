package dev.antiphon.media.internal.ring;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jctools.queues.atomic.MpmcAtomicArrayQueue;

/// Lends off-heap [Frame]s. It grows a slab at a time, up to its capacity.
///
/// **Threads.** Any thread acquires and releases.
///
/// **Checks.** With `-Dantiphon.frames.check=true`, as in the tests, the pool remembers where each
/// frame was acquired, and [#close] throws if one has leaked.
public final class FramePool implements AutoCloseable {
  private static final boolean CHECKED = Boolean.getBoolean("antiphon.frames.check");
  private static final int SLAB_FRAMES = 64;

  // Freed by the collector, so a thread that outlives the pool never touches unmapped memory.
  private final Arena arena = Arena.ofAuto();
  private final MpmcAtomicArrayQueue<Frame> free;
  private final Map<Frame, Throwable> loans = new ConcurrentHashMap<>();
  private final int capacity;
  private volatile int allocated;

  public FramePool(int capacity) {
    this.capacity = capacity;
    free = new MpmcAtomicArrayQueue<>(Math.max(2, capacity));
  }

  /// Lends an empty frame.
  ///
  /// @throws IllegalStateException if all are on loan; owners size the pool so that none can be
  public Frame acquire() {
    Frame frame = free.poll();
    if (frame == null) {
      frame = grow();
    }
    frame.lend();
    if (CHECKED) {
      loans.put(frame, new Throwable("acquired here"));
    }
    return frame;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Written only under this lock.
  private synchronized Frame grow() {
    Frame released = free.poll();
    if (released != null) {
      return released;
    }
    int count = Math.min(SLAB_FRAMES, capacity - allocated);
    if (count == 0) {
      throw new IllegalStateException("All " + capacity + " frames are on loan");
    }
    MemorySegment slab = arena.allocate((long) count * Frame.CAPACITY, 64);
    allocated += count;
    for (long i = 1; i < count; i++) {
      free.add(new Frame(this, slab.asSlice(i * Frame.CAPACITY, Frame.CAPACITY)));
    }
    return new Frame(this, slab.asSlice(0, Frame.CAPACITY));
  }

  void takeBack(Frame frame) {
    if (CHECKED && loans.remove(frame) == null) {
      throw new IllegalStateException("Two threads released one frame");
    }
    free.add(frame);
  }

  public int onLoan() {
    return allocated - free.size();
  }

  @Override
  public void close() {
    for (Throwable acquired : loans.values()) {
      throw new IllegalStateException(loans.size() + " frames were never released", acquired);
    }
  }
}
