package dev.antiphon.media.internal.pacing;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/// The waits between reconnects: 100 ms, doubling to 5 s. Each is cut by up to half at random, so
/// that calls which lost a provider together do not come back together.
public final class Backoff {
  private static final long FIRST_MILLIS = 100;
  private static final long LONGEST_MILLIS = 5_000;

  private long ceilingMillis = FIRST_MILLIS;

  public Duration next() {
    long millis = ThreadLocalRandom.current().nextLong(ceilingMillis / 2, ceilingMillis + 1);
    ceilingMillis = Math.min(2 * ceilingMillis, LONGEST_MILLIS);
    return Duration.ofMillis(millis);
  }

  /// A session has opened.
  public void reset() {
    ceilingMillis = FIRST_MILLIS;
  }
}
