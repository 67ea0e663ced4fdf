package dev.antiphon.internal.call.admission;

/// Keeps a burst of calls from outrunning the signs of overload. A call costs most once it is being
/// answered, some seconds after it opens, so a heavy load may grow only by a share of what has been
/// carried for that long. Any thread may use it; times are [System#nanoTime].
final class GrowthLimit {
  /// So many are taken at any pace. `docs/operate/performance.md` has what a core holds.
  static final int FREE_CALLS_PER_CORE = 700;

  private static final double SETTLING_NANOS = 5e9;
  private static final double GROWTH = 1.2;
  private static final double GROWTH_WHILE_BEHIND = 1.05;

  private final int freeCalls;
  private int open;

  /// The open calls, as a moving average. Callers who drop and dial again thus find their room.
  private double settled;

  private long settledAtNanos;

  GrowthLimit(int cores, long nowNanos) {
    freeCalls = cores * FREE_CALLS_PER_CORE;
    settledAtNanos = nowNanos;
  }

  synchronized boolean hasRoom(boolean behind, long nowNanos) {
    settle(nowNanos);
    return open < Math.max(freeCalls, settled * (behind ? GROWTH_WHILE_BEHIND : GROWTH));
  }

  synchronized void open(long nowNanos) {
    settle(nowNanos);
    open++;
  }

  synchronized void close(long nowNanos) {
    settle(nowNanos);
    open--;
  }

  synchronized int openCalls() {
    return open;
  }

  private void settle(long nowNanos) {
    settled = open + (settled - open) * Math.exp((settledAtNanos - nowNanos) / SETTLING_NANOS);
    settledAtNanos = nowNanos;
  }
}
