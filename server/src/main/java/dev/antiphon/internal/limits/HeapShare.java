package dev.antiphon.internal.limits;

/// The parts of the heap that all calls together may fill with what their clients send. Any thread
/// may use it.
///
/// Live speech has a part of its own, so text and uploads cannot take its room.
public final class HeapShare {
  /// Shared by every server in the process, as the heap is.
  public static final HeapShare OF_THIS_JVM = new HeapShare(Runtime.getRuntime().maxMemory());

  /// The message for a client that is refused memory. It fits a close frame.
  public static final String REFUSAL =
      "The server's memory limit for large input is reached. Send less at once, or try again"
          + " shortly.";

  /// Messages, text, and audio that comes faster than it could be spoken.
  final FairShare input;

  final SpeechShare speech;

  /// The copies of live speech that batch recognisers make.
  final FairShare copies;

  public HeapShare(long heapBytes) {
    input = new FairShare(heapBytes / 100 * 35);
    speech = new SpeechShare(heapBytes / 100 * 20);
    copies = new FairShare(heapBytes / 100 * 10);
  }

  public long takenBytes() {
    return input.takenBytes() + speech.takenBytes() + copies.takenBytes();
  }

  /// For a new call of this account.
  ///
  /// @param evict ends the call without blocking, when its audio must make room for live speech
  public CallMemory forCall(String account, Runnable evict) {
    return new CallMemory(this, account, evict);
  }

  /// For a connection that carries no call.
  public CallMemory forNobody() {
    return forCall("", () -> {});
  }

  /// A count of the bytes that one part of a call holds.
  public static final class Reservation implements AutoCloseable {
    private final FairShare.Tenant tenant;
    private final long freeBytes;
    private final long urgentBytes;
    private long bytes;
    private boolean closed;

    /// @param freeBytes are not counted, and so never refused
    /// @param urgentBytes up to this size it may use the room that is kept from other reservations
    Reservation(FairShare.Tenant tenant, long freeBytes, long urgentBytes) {
      this.tenant = tenant;
      this.freeBytes = freeBytes;
      this.urgentBytes = urgentBytes;
    }

    /// Returns false, and changes nothing, if there is no room to grow so far.
    public synchronized boolean resize(long wanted) {
      long more = closed ? 0 : counted(wanted) - counted(bytes);
      if (more != 0 && !tenant.add(more, wanted <= urgentBytes)) {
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
