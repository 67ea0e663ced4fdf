package dev.antiphon.internal.limits;

import java.util.function.LongSupplier;

/// Opens one call's reservations in the [HeapShare]. Any thread may use it, and whoever opens a
/// reservation closes it.
public final class CallMemory {
  /// Several seconds of audio in base64, in a buffer that is growing.
  private static final long AUDIO_MESSAGE_BYTES = 1 << 20;

  private final HeapShare share;
  private final String account;
  private final Runnable evict;
  private final FairShare.Tenant input;
  private final FairShare.Tenant copies;

  CallMemory(HeapShare share, String account, Runnable evict) {
    this.share = share;
    this.account = account;
    this.evict = evict;
    input = share.input.tenant(account);
    copies = share.copies.tenant(account);
  }

  /// Opens a reservation whose first `freeBytes` are not counted, and so never refused.
  public HeapShare.Reservation open(long freeBytes) {
    return new HeapShare.Reservation(input, freeBytes, 0);
  }

  /// The same, for a message that is arriving. It may carry live speech, so a short one has room
  /// that no text can take.
  public HeapShare.Reservation openForMessages(long freeBytes) {
    return new HeapShare.Reservation(input, freeBytes, AUDIO_MESSAGE_BYTES);
  }

  /// Opens a reservation for audio, of which a recogniser may make `copyCount` more copies.
  public AudioReservation openForAudio(int bytesPerSecond, int copyCount) {
    return openForAudio(bytesPerSecond, copyCount, System::nanoTime);
  }

  AudioReservation openForAudio(int bytesPerSecond, int copyCount, LongSupplier nanos) {
    return new AudioReservation(
        this, share.speech.tenant(account, evict), bytesPerSecond, copyCount, nanos);
  }

  /// Waits, until interrupted, for other recognitions to leave room for so many bytes.
  HeapShare.Reservation awaitRoomForCopies(long bytes) throws InterruptedException {
    var reservation = new HeapShare.Reservation(copies, 0, 0);
    // Not a queue, in which a short sentence would wait behind a long one.
    while (!reservation.resize(Math.min(bytes, share.copies.mostForOneCall()))) {
      Thread.sleep(20);
    }
    return reservation;
  }
}
