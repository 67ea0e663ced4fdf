package dev.antiphon.internal.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class RateTest {
  private static final long SECOND = 1_000_000_000;

  private long now;
  private int clockReads;
  private final Rate.Allowance allowance =
      new Rate.Allowance(
          new Rate(1_000, 100, "Too fast"),
          () -> {
            clockReads++;
            return now;
          });

  @Test
  void theRateCanBeKeptUpForEverWithFewLooksAtTheClock() {
    for (int i = 0; i < 100_000; i++) {
      now += SECOND / 100;
      allowance.spend(1);
    }
    assertThat(clockReads).isLessThanOrEqualTo(101);
  }

  @Test
  void aBurstPassesAndOneMoreDoesNot() {
    allowance.spend(1_000);
    assertThatThrownBy(() -> allowance.spend(1)).hasMessage("Too fast");
  }

  @Test
  void aLongRestEarnsOnlyOneMoreBurst() {
    now += 3_600 * SECOND;
    allowance.spend(2_000);
    assertThatThrownBy(() -> allowance.spend(1)).isInstanceOf(LimitExceeded.class);
  }
}
