package dev.antiphon.internal.telemetry.metrics;

import dev.antiphon.internal.call.Observation;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;

/// Counts the audio on its way to clients.
final class AudioMeters {
  private final Counter sent;
  private final Counter seconds;
  private final Counter late;
  private final Counter dropped;

  AudioMeters(MeterRegistry registry) {
    sent = new Family(registry, "antiphon.frames.sent", "Frames of audio sent").of();
    seconds = new Family(registry, "antiphon.spoken.seconds", "Audio sent").of();
    late = new Family(registry, "antiphon.frames.late", "Frames that came after a gap").of();
    dropped = new Family(registry, "antiphon.frames.dropped", "Frames of cut replies").of();
  }

  void sent(Observation.AudioSent burst) {
    sent.increment(burst.frames());
    seconds.increment(burst.micros() / 1e6);
    if (burst.late() + burst.dropped() > 0) {
      late.increment(burst.late());
      dropped.increment(burst.dropped());
    }
  }
}
