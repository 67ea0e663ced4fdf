package dev.antiphon.internal.hearing;

import dev.antiphon.internal.limits.AudioReservation;
import dev.antiphon.internal.limits.CallMemory;
import dev.antiphon.internal.limits.HeapShare;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.ring.Signal;
import java.time.Duration;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/// A call's recent audio by position: a short past for pre-roll, and all that is held for
/// recognition. It grows with an utterance, and shrinks when that is released.
///
/// **Threads.** The reader writes; whoever finds speech holds; the call thread releases;
/// recognisers read.
///
/// **When full.** The reader waits for a release, with a deadline. An upload for which the
/// [HeapShare] has no room is refused at once, but live speech never is.
public final class Tape {
  public static final int RATE = 16_000;
  public static final int SAMPLES_PER_MILLI = RATE / 1000;

  /// Six minutes, which is more than the largest append of 24 kHz PCM.
  public static final int MAX_SAMPLES = 360 * RATE;

  private static final Duration ROOM_TIMEOUT = Duration.ofSeconds(30);
  private static final long NONE = Long.MAX_VALUE;

  /// What a batch recogniser makes of the audio while it works.
  private static final int COPIES = 3;

  private final AudioReservation holding;
  private final Signal room = new Signal();
  private final PagedSamples samples;
  private long heldFrom = NONE;
  private long heldUntil;
  private long clipSamples;
  private int pastSamples;
  private long publishable;
  private int fences;
  private boolean closed;
  private volatile long published;
  private volatile @Nullable LongConsumer follower;

  public Tape(PagePool pages, CallMemory memory) {
    samples = new PagedSamples(pages);
    holding = memory.openForAudio(Short.BYTES * RATE, COPIES);
  }

  /// Counted back from what is published, which is as far as the detector has got.
  synchronized void keepPast(int count) {
    pastSamples = count;
  }

  void write(short[] source, int offset, int count) throws InterruptedException {
    while (!tryWrite(source, offset, count)) {
      if (!room.awaitUntil(System.nanoTime() + ROOM_TIMEOUT.toNanos())) {
        throw full("Six minutes of audio are waiting for recognition; the rest was refused.");
      }
    }
  }

  static StreamException full(String message) {
    return new StreamException(message, "input_audio_buffer_full", true, null);
  }

  private synchronized boolean tryWrite(short[] source, int offset, int count) {
    forget();
    long needed = samples.size() + count;
    if (needed > MAX_SAMPLES + RATE + pastSamples) { // Push-to-talk is refused first, and at once.
      return closed;
    }
    if (!count(needed + clipSamples)) {
      throw full(HeapShare.REFUSAL);
    }
    samples.append(source, offset, count);
    return true;
  }

  private boolean count(long held) {
    return holding.resize(Short.BYTES * held);
  }

  /// Waits, until interrupted, for room for a batch recogniser's copies of so many samples.
  HeapShare.Reservation awaitRoomForCopies(long sampleCount) throws InterruptedException {
    return holding.awaitRoomForCopies(Short.BYTES * sampleCount);
  }

  /// Counts the recordings that wait for recognition beside the tape, if there is room for them.
  synchronized boolean holdClips(long sampleCount) {
    boolean fits = count(samples.size() + sampleCount);
    clipSamples = fits ? sampleCount : clipSamples;
    return fits;
  }

  private void forget() {
    samples.forgetBefore(Math.min(heldFrom, publishable - pastSamples));
  }

  public synchronized long position() {
    return samples.written();
  }

  /// Keeps everything from `position` on, until it is released.
  synchronized void hold(long position) {
    heldFrom = Math.min(heldFrom, position);
    heldUntil = NONE;
  }

  /// A release that reaches `position` ends the hold, unless another has begun. The first limit of
  /// a hold stands: no take reaches into the silence after it.
  synchronized void limitHold(long position) {
    heldUntil = Math.min(heldUntil, position);
  }

  synchronized void release(long upTo) {
    if (heldFrom != NONE) {
      heldFrom = upTo >= heldUntil ? NONE : Math.max(heldFrom, upTo);
    }
    forget();
    count(samples.size() + clipSamples);
    room.wake();
  }

  /// The samples in this range that are still kept, as 16-bit little-endian bytes.
  synchronized byte[] read(long from, long to) {
    return samples.read(from, to);
  }

  /// Lets a streaming recogniser read up to here, once no fence stands.
  synchronized void publish(long position) {
    publishable = Math.max(publishable, position);
    if (fences == 0) {
      published = publishable;
      LongConsumer listener = follower;
      if (listener != null) {
        listener.accept(publishable);
      }
    }
  }

  /// The turn may end here, so nothing more is published until the call thread has seen why.
  synchronized void fence() {
    fences++;
  }

  synchronized void liftFence() {
    fences--;
    publish(publishable);
  }

  long published() {
    return published;
  }

  void follow(@Nullable LongConsumer listener) {
    follower = listener;
  }

  synchronized void close() {
    closed = true;
    holding.close();
    room.wake();
  }
}
