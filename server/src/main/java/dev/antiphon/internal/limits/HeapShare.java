package dev.antiphon.internal.limits;

import java.util.concurrent.atomic.AtomicLong;

/// The part of the heap that all calls together may fill with what their clients send. Any thread
/// may use it.
///
/// Large holdings stop short of the whole share, so that a few greedy clients leave room for an
/// ordinary one's long sentence or long instructions.
public final class HeapShare {
  /// Like the heap, it is common to every server in the process.
  public static final HeapShare OF_THIS_JVM = new HeapShare(Runtime.getRuntime().maxMemory());

  /// It fits a close frame.
  public static final String REFUSAL =
      "The server's memory limit for large input is reached. Send less at once, or try again"
          + " shortly.";

  private static final long MODEST_BYTES = 4 << 20;

  private final long forLarge;
  private final long forAll;
  private final AtomicLong taken = new AtomicLong();

  public HeapShare(long heapBytes) {
    forLarge = heapBytes / 10 * 3;
    forAll = heapBytes / 10 * 4;
  }

  public long takenBytes() {
    return taken.get();
  }

  /// Opens a holding whose first `freeBytes` are not counted, and so never refused.
  public Holding open(long freeBytes) {
    return new Holding(freeBytes);
  }

  private boolean take(long more, long ceiling) {
    return taken.getAndUpdate(now -> now + more > ceiling ? now : now + more) + more <= ceiling;
  }

  /// One owner's account of what it holds.
  public final class Holding implements AutoCloseable {
    private final long freeBytes;
    private long bytes;
    private boolean closed;

    private Holding(long freeBytes) {
      this.freeBytes = freeBytes;
    }

    /// Returns false, and changes nothing, if there is no room to grow so far.
    public synchronized boolean resize(long wanted) {
      long more = closed ? 0 : counted(wanted) - counted(bytes);
      if (more < 0) {
        taken.addAndGet(more);
      } else if (more > 0 && !take(more, wanted > MODEST_BYTES ? forLarge : forAll)) {
        return false;
      }
      bytes = wanted;
      return true;
    }

    /// Like [#resize], by a difference.
    public synchronized boolean add(long more) {
      return resize(bytes + more);
    }

    private long counted(long held) {
      return Math.max(0, held - freeBytes);
    }

    /// Gives everything back, and counts nothing from now on.
    @Override
    public synchronized void close() {
      resize(0);
      closed = true;
    }
  }
}
