package dev.antiphon.internal.recording;

import dev.antiphon.media.internal.pacing.Lateness;
import java.time.Duration;

/// How late the recorder's writes start for want of CPU. Waiting for the disk does not count: calls
/// matter more than their recordings. Any thread may use it; times are [System#nanoTime].
final class WriteLateness {
  private static final long TOLERATED_NANOS = Duration.ofMillis(500).toNanos();

  /// Longer than a busy processor keeps a thread waiting.
  private static final long STALL_NANOS = Duration.ofMillis(100).toNanos();

  final Lateness lateness;

  /// The writes that queued behind a stall are late only from its end.
  private volatile long stallEnded;

  WriteLateness(long nowNanos) {
    lateness = new Lateness(nowNanos, TOLERATED_NANOS);
    stallEnded = nowNanos;
  }

  /// @param diskNanos how much of the time from `start` to `end` went to the disk
  void record(long due, long start, long end, long diskNanos) {
    boolean diskWasSlow = 2 * diskNanos > end - start;
    long delay = diskWasSlow ? 0 : Math.min(start - due, start - stallEnded);
    lateness.record(start - delay, start);
    if (diskNanos > STALL_NANOS) {
      stallEnded = end;
    }
  }
}
