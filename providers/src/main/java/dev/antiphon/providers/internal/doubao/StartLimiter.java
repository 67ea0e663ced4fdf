package dev.antiphon.providers.internal.doubao;

import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import org.jspecify.annotations.Nullable;

/// Spaces an account's session starts at one service once it has refused one for quota. Refused
/// starts count against that quota, so calls that each retried by themselves would keep it used up.
///
/// Until a refusal nothing is held back, since an account's quota may have been raised. After one,
/// there is a second between any two starts, which doubles to five with further refusals and is
/// halved by each session that opens.
///
/// **Threads.** Any. Times are by [System#nanoTime].
public final class StartLimiter {
  private static final long FIRST_GAP_NANOS = 1_000_000_000;
  private static final long LONGEST_GAP_NANOS = 5 * FIRST_GAP_NANOS;
  private static final long SHORTEST_GAP_NANOS = FIRST_GAP_NANOS / 10;
  private static final long QUOTA_PERIOD_NANOS = 60 * FIRST_GAP_NANOS;

  private @Nullable DoubaoException refusal;
  private long refusedAt;
  private long gapNanos;
  private long nextAt;

  /// Takes the next start and returns null, or returns the refusal that still stands.
  synchronized @Nullable DoubaoException claim(long now) {
    if (!isLimiting(now)) {
      refusal = null;
    } else if (now - nextAt >= 0) {
      nextAt = now + gapNanos;
    } else {
      return refusal;
    }
    return null;
  }

  /// Whether a refusal for quota still stands.
  synchronized boolean isLimiting(long now) {
    return refusal != null && now - refusedAt <= QUOTA_PERIOD_NANOS;
  }

  synchronized void started() {
    long shorter = Math.min(gapNanos, FIRST_GAP_NANOS) / 2;
    nextAt -= gapNanos - shorter;
    gapNanos = shorter;
    if (shorter < SHORTEST_GAP_NANOS) {
      refusal = null;
    }
  }

  synchronized void failed(DoubaoException cause, long now) {
    if (!isOverQuota(cause)) {
      return;
    }
    if (refusal == null || gapNanos < FIRST_GAP_NANOS) {
      gapNanos = FIRST_GAP_NANOS;
    } else if (now - refusedAt >= gapNanos) { // Sooner, it was under way at the last refusal.
      gapNanos = Math.min(2 * gapNanos, LONGEST_GAP_NANOS);
    }
    refusal = cause;
    refusedAt = now;
    nextAt = now + gapNanos;
  }

  public static boolean isOverQuota(DoubaoException cause) {
    return cause.kind() == Kind.RATE_LIMIT || cause.kind() == Kind.QUOTA;
  }
}
