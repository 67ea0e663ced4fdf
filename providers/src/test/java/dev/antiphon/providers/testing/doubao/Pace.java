package dev.antiphon.providers.testing.doubao;

import java.time.Duration;

/// Compares an upload with real time. Only the connection's reader calls it.
final class Pace {
  private static final Refusal FAST =
      new Refusal(400, 45000000, "audio sent faster than real time");
  private static final Refusal SLOW = new Refusal(400, 45000014, "AudioSendSlow");

  private final long connectedNanos = System.nanoTime();
  private boolean running;
  private long lastNanos;
  private long aheadNanos;
  private long behindNanos;

  /// A `steady` service also minds gaps, and an upload below nine tenths of real time.
  void check(int samples, Duration slack, boolean steady) {
    long now = System.nanoTime();
    long elapsed = running ? now - lastNanos : 0;
    long audio = samples * 1_000_000_000L / Ear.RATE;
    running = true;
    lastNanos = now;
    aheadNanos = Math.max(0, aheadNanos - elapsed) + audio;
    behindNanos = Math.max(0, behindNanos + elapsed * 9 / 10 - audio);
    Refused.unless(aheadNanos <= slack.toNanos(), FAST);
    Refused.unless(!steady || behindNanos <= slack.toNanos(), SLOW);
  }

  /// Refuses more audio than the connection has lasted. A slow reader cannot cause that.
  void checkRealTime(long allSamples, Duration slack) {
    long elapsed = System.nanoTime() - connectedNanos;
    long audio = allSamples * (1_000_000_000L / Ear.RATE);
    Refused.unless(audio - elapsed * 101 / 100 <= slack.toNanos(), FAST);
  }

  /// The gap before the next packet was announced.
  void excuseGap() {
    running = false;
    aheadNanos = 0;
  }
}
