package dev.antiphon.providers.internal.transform;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PacingTest {
  private static final long MILLI = 1_000_000;

  /// When each 20 ms packet goes, in milliseconds, given when it is ready.
  private static long[] sendTimes(int packets, IntToLongFunction readyMillis) {
    return sendTimes(packets, readyMillis, false);
  }

  private static long[] sendTimes(int packets, IntToLongFunction readyMillis, boolean mayGoFaster) {
    var pacer = new UploadPacer();
    pacer.mayGoFaster = mayGoFaster;
    pacer.beginAt(readyMillis.applyAsLong(0) * MILLI);
    var times = new long[packets];
    long now = 0;
    for (int i = 0; i < packets; i++) {
      now = Math.max(Math.max(now, readyMillis.applyAsLong(i) * MILLI), pacer.nextAt());
      pacer.sent(20 * MILLI, now);
      times[i] = now / MILLI;
    }
    return times;
  }

  @Test
  void aFileGoesAtRealTimePace() {
    assertThat(sendTimes(3000, _ -> 0)[2999]).isBetween(59_000L, 60_000L);
  }

  @Test
  void aLiveSourceNeverWaitsThoughItIsBurstyAndItsClockIsFast() {
    IntToLongFunction ready = i -> (i / 5 * 100L) * 999 / 1000;

    assertThat(sendTimes(180_000, ready))
        .isEqualTo(IntStream.range(0, 180_000).mapToLong(ready).toArray());
  }

  @Test
  void aBacklogGoesAtRealTimePaceUnlessTheProviderAllowsMore() {
    assertThat(sendTimes(501, i -> 20L * i - 10_000)[500]).isBetween(9_700L, 10_000L);
  }

  @Test
  void aBacklogFromBeforeTheTransformIsCaughtUpToo() {
    long[] times = sendTimes(1000, i -> 20L * i - 3000, true);

    assertThat(times[750]).as("no lag is left after 12 s").isEqualTo(12_000);
  }

  @Test
  void aLiveSourceCatchesUpAfterAnOutageWithoutABurst() {
    long[] times = sendTimes(1000, i -> i == 0 ? 0 : Math.max(20L * i, 3000), true);

    assertThat(times[150]).as("three seconds of backlog are spread out").isGreaterThan(5000);
    assertThat(times[999]).as("no lag is left").isEqualTo(20L * 999);
  }
}
