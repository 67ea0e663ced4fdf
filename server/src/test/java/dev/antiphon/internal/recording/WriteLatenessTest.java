package dev.antiphon.internal.recording;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WriteLatenessTest {
  private static final long MILLI = 1_000_000;

  private final WriteLateness writes = new WriteLateness(0);
  private long now;

  private void write(long dueMillis, long cpuMillis, long diskMillis) {
    long start = now;
    now += (cpuMillis + diskMillis) * MILLI;
    writes.record(dueMillis * MILLI, start, now, diskMillis * MILLI);
  }

  @Test
  void aFullProcessorPutsItBehindWellBeforeCallsAreRefused() {
    while (now < 3000 * MILLI) {
      write(now / MILLI - 300, 2, 0);
    }
    assertThat(writes.lateness.isBehind(now)).isTrue();
    assertThat(writes.lateness.isStanding(now)).isFalse();

    while (now < 6000 * MILLI) {
      write(now / MILLI - 600, 2, 0);
    }
    assertThat(writes.lateness.isStanding(now)).isTrue();
  }

  @Test
  void writesThatQueuedBehindAStallOfTheDiskAreNotLate() {
    write(0, 1, 2000);
    for (int call = 0; call < 200; call++) {
      write(0, 1, 0);
      assertThat(writes.lateness.isBehind(now)).isFalse();
    }
  }

  @Test
  void aDiskThatIsAlwaysSlowMakesNoWriteLate() {
    for (int call = 0; call < 200; call++) {
      write(0, 1, 20);
      assertThat(writes.lateness.isBehind(now)).isFalse();
      assertThat(writes.lateness.isStanding(now)).isFalse();
    }
  }
}
