package dev.antiphon.internal.telemetry.metrics;

import static dev.antiphon.internal.telemetry.metrics.Family.single;

import dev.antiphon.internal.call.EndReason;
import dev.antiphon.internal.call.Observation;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;

/// Counts what calls observe: their starts and ends and their audio here, and the rest in the
/// [TurnMeters] and the [ProviderMeters].
final class CallMeters {
  private final TurnMeters turns;
  private final ProviderMeters providers;
  private final Family started;
  private final Family ended;
  private final Counter resumed;
  private final Counter inputDropped;
  private final Counter framesSent;
  private final Counter framesLate;
  private final Counter framesDropped;
  private final Counter spokenSeconds;

  CallMeters(MeterRegistry registry, TurnMeters turns, ProviderMeters providers) {
    this.turns = turns;
    this.providers = providers;
    started = new Family(registry, "antiphon.calls.started", "Calls started or resumed", "dialect");
    ended = new Family(registry, "antiphon.calls.ended", "Calls ended", "dialect", "how");
    resumed = single(registry, "antiphon.calls.resumed", "Calls resumed here");
    inputDropped =
        single(registry, "antiphon.input.dropped", "Messages of audio that were refused");
    framesSent = single(registry, "antiphon.frames.sent", "Frames of audio sent");
    framesLate = single(registry, "antiphon.frames.late", "Frames that came after a gap");
    framesDropped = single(registry, "antiphon.frames.dropped", "Frames of cut replies");
    spokenSeconds = single(registry, "antiphon.spoken.seconds", "Audio sent");
    for (Dialect dialect : Dialect.values()) {
      started.of(dialect.label);
      for (EndReason reason : EndReason.values()) {
        ended.of(dialect.label, reason.label());
      }
    }
  }

  void count(Dialect dialect, Observation observation) {
    switch (observation) {
      case Observation.AudioSent burst -> count(burst);
      case Observation.Started start -> {
        started.of(dialect.label).increment();
        resumed.increment(start.resumed() ? 1 : 0);
      }
      case Observation.Closed end -> ended.of(dialect.label, end.reason().label()).increment();
      case Observation.InputDropped _ -> inputDropped.increment();
      default -> {
        turns.count(observation);
        providers.count(observation);
      }
    }
  }

  private void count(Observation.AudioSent burst) {
    framesSent.increment(burst.frames());
    spokenSeconds.increment(burst.micros() / 1e6);
    if (burst.late() + burst.dropped() > 0) {
      framesLate.increment(burst.late());
      framesDropped.increment(burst.dropped());
    }
  }
}
