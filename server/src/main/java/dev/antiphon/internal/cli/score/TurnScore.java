package dev.antiphon.internal.cli.score;

import java.util.List;

/// How a set of turns went under one setting.
///
/// @param waits sorted, of the turns that were answered
public record TurnScore(int turns, int cutInto, List<Long> waits) {
  public static TurnScore of(List<TurnPlayer.Result> results) {
    return new TurnScore(
        results.size(),
        (int) results.stream().filter(result -> result.cutIns() > 0).count(),
        results.stream().flatMap(result -> result.waitMillis().stream().boxed()).sorted().toList());
  }

  public double cutPercent() {
    return 100.0 * cutInto / turns;
  }

  public long meanWaitMillis() {
    return Math.round(waits.stream().mapToLong(Long::longValue).average().orElse(0));
  }

  long medianWaitMillis() {
    return waits.isEmpty() ? 0 : waits.get(waits.size() / 2);
  }

  int unanswered() {
    return turns - waits.size();
  }
}
