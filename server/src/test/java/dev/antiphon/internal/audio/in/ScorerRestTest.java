package dev.antiphon.internal.audio.in;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ScorerRestTest {
  private final ScorerRest rest = new ScorerRest();

  /// Returns the longest rest. An `x` is a batch that leaves the server behind.
  private long run(String pattern, int times) {
    long longest = 0;
    for (char batch : pattern.repeat(times).toCharArray()) {
      rest.afterBatch(batch == 'x');
      longest = Math.max(longest, rest.millis());
    }
    return longest;
  }

  @Test
  void aServerThatIsBehindAtTimesLosesNoPause() {
    assertThat(run("xxxx.....", 100)).isBetween(1L, PauseScorer.MAX_WAIT.toMillis() / 10);
  }

  @Test
  void aFullServerIsLeftAloneUntilItHasRoomAgain() {
    assertThat(run("xx.", 20)).isEqualTo(1_000);

    run(".", 40);

    assertThat(rest.millis()).isZero();
  }

  @Test
  void aLongRestIsNotUndoneByTheRoomThatItMade() {
    run("x", 11);

    run("x...", 50);

    assertThat(rest.millis()).isGreaterThan(500);
  }
}
