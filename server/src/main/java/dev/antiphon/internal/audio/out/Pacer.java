package dev.antiphon.internal.audio.out;

import dev.antiphon.media.internal.pacing.Epoch;
import dev.antiphon.media.internal.pacing.PlayoutClock;
import dev.antiphon.media.internal.ring.Frame;
import java.time.Duration;

/// Decides when each frame may be sent, and knows how much the client has played.
///
/// **Threads.** The writer admits frames; the call thread pauses and stops them. One lock covers
/// the epoch and the clock, so a frame is either counted before a barge-in or never sent.
final class Pacer {
  static final long SEND = 0;
  static final long DROP = -1;
  static final long PAUSED = -2;

  private static final long BURST_NANOS = 60_000_000;

  final Epoch epoch = new Epoch();
  private final PlayoutClock clock = new PlayoutClock();
  private final long maxLeadNanos;
  private final long refillLeadNanos;
  private boolean paused;
  private boolean pausedSinceLastFrame;

  /// The writer's own: whether the frame last admitted found the listener with nothing to play,
  /// other than by a pause.
  boolean ranDry;

  Pacer(Duration lead) {
    maxLeadNanos = lead.toNanos();
    refillLeadNanos = maxLeadNanos - Math.min(BURST_NANOS, maxLeadNanos / 3);
  }

  /// Returns [#SEND], having counted the frame as sent; [#DROP]; [#PAUSED]; or how many nanoseconds
  /// to wait, after which a burst of frames will fit.
  synchronized long admit(Frame frame, long nowNanos) {
    if (!epoch.isCurrent(frame.epoch())) {
      return DROP;
    }
    if (paused) {
      return PAUSED;
    }
    long duration = frame.micros() * 1000L;
    long lead = clock.lead(nowNanos);
    if (lead > refillLeadNanos && lead + duration > maxLeadNanos) {
      return lead - refillLeadNanos;
    }
    ranDry = lead == 0 && !pausedSinceLastFrame;
    pausedSinceLastFrame = false;
    clock.send(duration, nowNanos);
    return SEND;
  }

  synchronized long sentNanos() {
    return clock.sent();
  }

  synchronized long playedNanos() {
    return clock.played(System.nanoTime());
  }

  /// Holds frames back, or lets them go. Unless `atOnce`, the client plays out what it has.
  synchronized void pause(boolean hold, boolean atOnce) {
    paused = hold;
    pausedSinceLastFrame |= hold;
    clock.freeze(hold && atOnce, System.nanoTime());
  }

  /// Drops everything unplayed.
  synchronized void stop() {
    epoch.advance();
    paused = false;
    clock.clear(System.nanoTime());
  }
}
