package dev.antiphon.internal.telemetry.metrics;

import dev.antiphon.internal.call.EndReason;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;

/// Counts each call's start and end, and the input that it refuses.
final class CallMeters {
  private final Family started;
  private final Family ended;
  private final Counter resumed;
  private final Counter inputDropped;

  CallMeters(MeterRegistry registry) {
    started = new Family(registry, "antiphon.calls.started", "Calls started or resumed", "dialect");
    ended = new Family(registry, "antiphon.calls.ended", "Calls ended", "dialect", "how");
    resumed = new Family(registry, "antiphon.calls.resumed", "Calls resumed here").of();
    inputDropped =
        new Family(registry, "antiphon.input.dropped", "Messages of audio that were refused").of();
    for (Dialect dialect : Dialect.values()) {
      started.of(dialect.label);
      for (EndReason reason : EndReason.values()) {
        ended.of(dialect.label, reason.label());
      }
    }
  }

  void started(Dialect dialect, boolean again) {
    started.of(dialect.label).increment();
    if (again) {
      resumed.increment();
    }
  }

  void ended(Dialect dialect, EndReason reason) {
    ended.of(dialect.label, reason.label()).increment();
  }

  void inputDropped() {
    inputDropped.increment();
  }
}
