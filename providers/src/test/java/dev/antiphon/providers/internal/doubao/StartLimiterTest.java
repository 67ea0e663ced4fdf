package dev.antiphon.providers.internal.doubao;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class StartLimiterTest {
  private static final long MILLI = 1_000_000;
  private final DoubaoException over = new DoubaoException("over", Kind.RATE_LIMIT, "", "");
  private final StartLimiter limiter = new StartLimiter();

  /// When starts are allowed, in milliseconds, to calls that ask every 100 ms.
  private List<Integer> starts(int from, int to, boolean refused) {
    var times = new ArrayList<Integer>();
    for (int millis = from; millis < to; millis += 100) {
      if (limiter.claim(millis * MILLI) == null) {
        times.add(millis);
        if (refused) {
          limiter.failed(over, millis * MILLI);
        } else {
          limiter.started();
        }
      }
    }
    return times;
  }

  @Test
  void refusalsSpaceTheStartsAndSessionsCloseThemUpAgain() {
    assertThat(starts(0, 15_000, true)).containsExactly(0, 1_000, 3_000, 7_000, 12_000);
    assertThat(starts(15_000, 18_300, false))
        .containsExactly(17_000, 17_500, 17_800, 18_000, 18_100, 18_200);
  }

  @Test
  void refusalsThatComeTogetherCountAsOne() {
    for (int call = 0; call < 100; call++) {
      limiter.failed(over, call * MILLI);
    }
    assertThat(starts(100, 1_200, true)).containsExactly(1_100);
  }

  @Test
  void nothingElseHoldsAStartBackNorDoesARefusalOfAMinuteAgo() {
    limiter.failed(new DoubaoException("busy", Kind.SERVER, "", ""), 0);
    assertThat(limiter.claim(0)).isNull();

    limiter.failed(over, 0);
    assertThat(limiter.claim(61_000 * MILLI)).isNull();
    assertThat(limiter.claim(61_000 * MILLI)).isNull();
  }
}
