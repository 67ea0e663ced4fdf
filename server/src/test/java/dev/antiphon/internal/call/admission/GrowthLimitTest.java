package dev.antiphon.internal.call.admission;

import static dev.antiphon.internal.call.admission.GrowthLimit.FREE_CALLS_PER_CORE;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GrowthLimitTest {
  private static final long SECOND = 1_000_000_000;
  private static final int FREE = 2 * FREE_CALLS_PER_CORE;

  private final GrowthLimit limit = new GrowthLimit(2, 0);
  private long now;

  private int burst(boolean behind) {
    int taken = 0;
    while (taken < 100_000 && limit.hasRoom(behind, now)) {
      limit.open(now);
      taken++;
    }
    return taken;
  }

  @Test
  void aBurstIsCutOffAndMoreAreTakenOnceItHasBeenCarried() {
    assertThat(burst(true)).isEqualTo(FREE);
    now += 2 * SECOND;
    assertThat(limit.hasRoom(false, now)).isFalse();
    assertThat(burst(false)).isZero();

    now += 60 * SECOND;
    assertThat(limit.hasRoom(true, now)).isTrue();
    assertThat(burst(true)).isBetween(1, FREE / 19);
    assertThat(burst(false)).isBetween(FREE / 10, FREE / 6);
  }

  @Test
  void callsThatEndMakeRoomAtOnceAndAnOldPeakIsForgotten() {
    int open = 0;
    for (int second = 0; second < 60; second++, now += SECOND) {
      open += burst(false);
    }
    assertThat(open).isGreaterThan(2 * FREE);

    for (int i = 0; i < 100; i++) {
      limit.close(now);
    }
    assertThat(burst(false)).isGreaterThanOrEqualTo(100);

    for (int i = 0; i < open; i++) {
      limit.close(now);
    }
    now += 60 * SECOND;
    assertThat(burst(false)).isLessThanOrEqualTo(FREE);
  }
}
