package dev.antiphon.load;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;

/// What happened in one window of time, and the rules that judge it. A turn belongs to the window
/// in which its speech ends, however late its reply comes.
///
/// The driver's thread writes, and the thread that runs the steps reads.
final class WindowStats {
  static final double ALLOWANCE_MILLIS = 200;

  private static final double LATE_SHARE = 0.05;
  private static final double GAP_SHARE = 0.01;
  private static final double SLIPPED_SHARE = 0.01;
  private static final int MAX_KINDS_OF_FAULT = 8;

  private final long from;
  private final long until;
  private final int expectedTurns;
  private final double waitLimitMillis;

  private final Histogram waitMicros = new Histogram(3);
  private final Histogram stopMicros = new Histogram(3);
  private final Histogram slipMicros = new Histogram(2);
  private final Map<String, Integer> faults = new LinkedHashMap<>();
  private int turns;
  private int openTurns;
  private int failedReplies;
  private int lateReplies;
  private int gappedReplies;
  private long slippedFrames;

  /// @param expectedTurns at least as many as the window will hold
  /// @param idleMillis an idle server's p95 wait, or NaN to leave waits unjudged
  WindowStats(long from, Duration length, int expectedTurns, double idleMillis) {
    this.from = from;
    this.until = from + length.toNanos();
    this.expectedTurns = expectedTurns;
    this.waitLimitMillis = idleMillis + ALLOWANCE_MILLIS;
  }

  /// For the time between steps.
  static WindowStats unjudged() {
    return new WindowStats(System.nanoTime(), Duration.ZERO, 0, Double.NaN);
  }

  /// A window that takes every turn for as long as the driver judges by it, so that none falls
  /// between two. It leaves waits unjudged.
  static WindowStats untilReplaced() {
    long from = System.nanoTime() - Duration.ofMinutes(1).toNanos();
    return new WindowStats(from, Duration.ofDays(7), 0, Double.NaN);
  }

  boolean covers(long nanos) {
    return nanos - from >= 0 && nanos - until < 0;
  }

  /// Notes how late the driver sent a frame. Frames after the window count too, since its replies
  /// are still playing then.
  synchronized void frameSent(long due, long now) {
    if (due - from >= 0) {
      slipMicros.recordValue((now - due) / 1000);
      slippedFrames += now - due > AudioCycle.FRAME_NANOS ? 1 : 0;
    }
  }

  synchronized void turnOpened() {
    turns++;
    openTurns++;
  }

  synchronized void turnClosed() {
    openTurns--;
  }

  synchronized void replyBegan(long waitNanos) {
    waitMicros.recordValue(waitNanos / 1000);
    lateReplies += waitNanos / 1e6 > waitLimitMillis ? 1 : 0;
  }

  /// A reply began, but was not what it should be.
  synchronized void replyFailed(String why) {
    failedReplies++;
    fault(why);
  }

  synchronized void replyGapped() {
    gappedReplies++;
  }

  synchronized void replyStopped(long nanosAfterBargeIn) {
    stopMicros.recordValue(Math.max(0, nanosAfterBargeIn) / 1000);
  }

  /// Notes something that fails a load even if it happens only once.
  synchronized void fault(String what) {
    if (faults.size() < MAX_KINDS_OF_FAULT || faults.containsKey(what)) {
      faults.merge(what, 1, Integer::sum);
    }
  }

  synchronized boolean hasFaults() {
    return !faults.isEmpty();
  }

  synchronized boolean hasOpenTurns() {
    return openTurns > 0;
  }

  /// Whether the load fails even if all the turns to come go well.
  synchronized boolean mustFail() {
    return failure(Math.max(turns, expectedTurns)).isPresent();
  }

  /// Why the load does not hold.
  synchronized Optional<String> failure() {
    return failure(turns).or(() -> Optional.of("no turn was taken").filter(_ -> turns == 0));
  }

  private Optional<String> failure(int ofTurns) {
    if (hasFaults()) {
      return Optional.of(
          faults.entrySet().stream()
              .map(fault -> fault.getKey() + " (" + fault.getValue() + ")")
              .collect(Collectors.joining("; ")));
    }
    if (lateReplies > LATE_SHARE * ofTurns) {
      return Optional.of("%d waits were over %.0f ms".formatted(lateReplies, waitLimitMillis));
    }
    if (gappedReplies > GAP_SHARE * ofTurns) {
      return Optional.of(gappedReplies + " replies had a gap");
    }
    return Optional.empty();
  }

  /// Why the window says nothing about the server. A stall as long as the playback buffer could
  /// itself make a gap.
  synchronized Optional<String> whyVoid() {
    double share = (double) slippedFrames / slipMicros.getTotalCount();
    if (share > SLIPPED_SHARE) {
      return Optional.of("the driver sent %.1f%% of frames over 20 ms late".formatted(100 * share));
    }
    if (slipMicros.getMaxValue() * 1000 > ReplyTracker.BUFFER_NANOS) {
      return Optional.of("the driver stalled for " + slipMicros.getMaxValue() / 1000 + " ms");
    }
    return Optional.empty();
  }

  /// Times are in milliseconds, and NaN where nothing was measured.
  ///
  /// @param stopP95 from the start of a barge-in to the last audio of the reply that it cut
  /// @param slipP99 how late the driver sent its frames
  record Figures(
      int turns, int gapped, double p50, double p95, double p99, double stopP95, double slipP99) {}

  synchronized Figures figures() {
    return new Figures(
        turns,
        gappedReplies,
        millis(waitMicros, 50),
        millis(waitMicros, 95),
        millis(waitMicros, 99),
        millis(stopMicros, 95),
        millis(slipMicros, 99));
  }

  /// @param unanswered turns that have had no audio
  /// @param failed turns whose reply began, but was not whole
  record Losses(int unanswered, int failed, double longestWaitMillis) {}

  synchronized Losses losses() {
    return new Losses(
        turns - (int) waitMicros.getTotalCount(), failedReplies, millis(waitMicros, 100));
  }

  private static double millis(Histogram micros, double percentile) {
    return micros.getTotalCount() == 0 ? Double.NaN : micros.getValueAtPercentile(percentile) / 1e3;
  }
}
