package dev.antiphon.providers.internal.speech;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class OutageTest {
  private static final long SECOND = 1_000_000_000;
  private final Outage outage = new Outage();

  @Test
  void isToldOnceAfterTwoSecondsAndAgainOnlyAfterASession() {
    assertThat(LongStream.range(0, 9).filter(t -> outage.failed(t * SECOND, t * SECOND, false)))
        .containsExactly(2L);

    outage.end();
    assertThat(outage.failed(10 * SECOND, 10 * SECOND, false)).isFalse();
    assertThat(outage.failed(10 * SECOND, 10 * SECOND, true)).isTrue();
  }

  @Test
  void theTimeThatAnAttemptTookCounts() {
    assertThat(outage.failed(0, 10 * SECOND, false)).isTrue();
  }
}
