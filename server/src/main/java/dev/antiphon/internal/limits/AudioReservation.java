package dev.antiphon.internal.limits;

import java.util.function.LongSupplier;

/// Counts the audio in one of a call's buffers, by the second. Any thread may use it.
///
/// What has come no faster than it could be spoken is *live*, and is never refused. The rest is an
/// upload, which counts as any other large input.
public final class AudioReservation implements AutoCloseable {
  /// Covers the pre-roll of a call in which nobody speaks.
  private static final int FREE_SECONDS = 2;

  /// How much may come at once and be live: a recorded sentence, or what a network held up.
  private static final int BURST_SECONDS = 30;

  private static final double FASTEST_PACE = 1.5;

  private final CallMemory memory;
  private final SpeechShare.Tenant speech;
  private final HeapShare.Reservation upload;
  private final long bytesPerSecond;
  private final int copyCount;
  private final LongSupplier nanos;

  /// Whole seconds, both live and uploaded.
  private volatile long countedBytes;

  private int liveSeconds = FREE_SECONDS;
  private int uploadSeconds;
  private double creditSeconds = BURST_SECONDS;
  private long creditedNanos;
  private boolean closed;

  AudioReservation(
      CallMemory memory,
      SpeechShare.Tenant speech,
      int bytesPerSecond,
      int copyCount,
      LongSupplier nanos) {
    this.memory = memory;
    this.speech = speech;
    this.bytesPerSecond = bytesPerSecond;
    this.copyCount = copyCount;
    this.nanos = nanos;
    upload = memory.open(0);
    countedBytes = FREE_SECONDS * this.bytesPerSecond;
    creditedNanos = nanos.getAsLong();
  }

  /// Returns false, and changes nothing, if an upload has no room. Within a second of what is
  /// counted, it takes no lock.
  public boolean resize(long bytes) {
    long wanted = Math.max(bytes, FREE_SECONDS * bytesPerSecond);
    long counted = countedBytes;
    return (wanted <= counted && wanted > counted - bytesPerSecond)
        || count((int) Math.ceilDiv(wanted, bytesPerSecond));
  }

  private synchronized boolean count(int seconds) {
    if (closed) {
      return true;
    }
    long now = nanos.getAsLong();
    creditSeconds =
        Math.min(BURST_SECONDS, creditSeconds + FASTEST_PACE * (now - creditedNanos) / 1e9);
    creditedNanos = now;
    int more = seconds - liveSeconds - uploadSeconds;
    int live = Math.min(seconds, liveSeconds + Math.clamp(more, 0, (int) creditSeconds));
    if (!upload.resize((seconds - live) * bytesPerSecond * (1 + copyCount))) {
      return false;
    }
    creditSeconds -= live - liveSeconds;
    liveSeconds = live;
    uploadSeconds = seconds - live;
    countedBytes = seconds * bytesPerSecond;
    speech.resize((live - FREE_SECONDS) * bytesPerSecond, live, now);
    return true;
  }

  /// Waits, until interrupted, for room for a recogniser's copies of so many of the bytes. Those of
  /// an upload are counted already.
  public HeapShare.Reservation awaitRoomForCopies(long bytes) throws InterruptedException {
    return memory.awaitRoomForCopies(copyCount * Math.min(bytes, liveBytes()));
  }

  private synchronized long liveBytes() {
    return liveSeconds * bytesPerSecond;
  }

  /// Gives everything back, and counts nothing from now on.
  @Override
  public synchronized void close() {
    count(FREE_SECONDS);
    closed = true;
  }
}
