package dev.antiphon.providers.testing.doubao;

import java.time.Duration;

/// Compares an upload with real time. Only the connection's reader calls it.
final class Pace {
  private static final Refusal FAST =
      new Refusal(400, 45000000, "audio sent faster than real time");
  private static final Refusal SLOW = new Refusal(400, 45000014, "AudioSendSlow");

  private boolean running;
  private long lastNanos;
  private long aheadNanos;
  private long behindNanos;

  /// A `steady` service also minds gaps.
  void check(int samples, Duration slack, boolean steady) {
    long now = System.nanoTime();
    long elapsed = running ? now - lastNanos : 0;
    long audio = samples * 1_000_000_000L / Ear.RATE;
    running = true;
    lastNanos = now;
    aheadNanos = Math.max(0, aheadNanos - elapsed) + audio;
    behindNanos = Math.max(0, behindNanos + elapsed - audio);
    Refused.unless(aheadNanos <= slack.toNanos(), FAST);
    Refused.unless(!steady || behindNanos <= slack.toNanos(), SLOW);
  }

  /// The gap before the next packet was announced.
  void excuseGap() {
    running = false;
    aheadNanos = 0;
  }
}
