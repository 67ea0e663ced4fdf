package dev.antiphon.providers.internal.transform;

/// Says when the next packet may go up, so that a file goes at real-time pace and a live microphone
/// never waits.
///
/// A live source that was held up, by a slow connect or a stalled network, would stay behind for
/// ever at real-time pace. So time in which nothing was sent is credit, which is spent by skipping
/// audio or, where the provider allows it, at 1.25 times real time.
final class UploadPacer {
  /// How far ahead of real time the upload may run. It absorbs a live source's jitter.
  static final long LEAD_NANOS = 200_000_000;

  private static final long MAX_CREDIT_NANOS = 60_000_000_000L;

  long leadNanos = LEAD_NANOS;
  boolean mayGoFaster;

  /// When the audio sent so far ends at real-time pace. A source may be older than the transform.
  private long steady = -MAX_CREDIT_NANOS;

  /// When it ends at the fastest pace that the provider takes.
  private long allowed;

  /// Forgets the credit from before `time`, when a source began.
  void beginAt(long time) {
    steady = Math.max(steady, time);
  }

  long nextAt() {
    return Math.max(steady, allowed) - leadNanos;
  }

  void sent(long nanos, long now) {
    // One part in 200 covers a microphone whose clock runs faster than ours.
    long realTime = nanos - nanos / 200;
    steady = Math.max(steady, now - MAX_CREDIT_NANOS) + realTime;
    allowed = Math.max(allowed, now) + (mayGoFaster ? nanos * 4 / 5 : realTime);
  }

  boolean hasCredit(long now) {
    return steady < now;
  }

  void skipped(long nanos) {
    steady += nanos;
  }

  /// Silence has gone up that lasts until `time`. It uses no credit, since the audio that it stands
  /// in for may yet arrive.
  void filledUntil(long time) {
    allowed = Math.max(allowed, time);
  }
}
