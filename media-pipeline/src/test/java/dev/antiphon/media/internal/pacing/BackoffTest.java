package dev.antiphon.media.internal.pacing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import org.junit.jupiter.api.Test;

class BackoffTest {
  @Test
  void doublesToFiveSecondsWithJitterUntilItIsReset() {
    var firsts = new HashSet<Long>();
    var backoff = new Backoff();
    for (int round = 0; round < 50; round++) {
      for (long ceiling : new long[] {100, 200, 400, 800, 1600, 3200, 5000, 5000}) {
        assertThat(backoff.next().toMillis()).isBetween(ceiling / 2, ceiling);
      }
      backoff.reset();
      firsts.add(new Backoff().next().toMillis());
    }
    assertThat(firsts).hasSizeGreaterThan(5);
  }
}
