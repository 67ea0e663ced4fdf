package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnContext;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/// A value for every [Tunable]. Immutable.
public final class Tuning {
  public static final Tuning DEFAULTS = new Tuning(Map.of());

  private final Map<Tunable, Double> changed = new EnumMap<>(Tunable.class);

  private Tuning(Map<Tunable, Double> changed) {
    this.changed.putAll(changed);
  }

  public Tuning with(Tunable tunable, double value) {
    tunable.check(value);
    var copy = new Tuning(changed);
    copy.changed.put(tunable, value);
    return copy;
  }

  public Tuning forCall(TurnContext call) {
    long pause = TimeUnit.MILLISECONDS.convert(call.longestPause().orElse(Duration.ZERO));
    return with(Tunable.LONGEST_PAUSE, Math.clamp(pause, 0, Tunable.HOUR_MILLIS))
        .with(Tunable.CREATES_RESPONSES, call.createsResponses() ? 1 : 0)
        .with(Tunable.INTERRUPTS_RESPONSES, call.interruptsResponses() ? 1 : 0)
        .with(Tunable.TRANSCRIPTS_STREAM, call.transcriptsStream() ? 1 : 0)
        .with(Tunable.SCORES_PAUSES, call.scoresPauses() ? 1 : 0)
        .with(Tunable.PREPARES_RESPONSES, call.preparesResponses() ? 1 : 0);
  }

  public double get(Tunable tunable) {
    Double value = changed.get(tunable);
    return value == null ? tunable.byDefault() : value;
  }

  long millis(Tunable tunable) {
    return (long) get(tunable);
  }

  boolean is(Tunable tunable) {
    return get(tunable) != 0;
  }
}
