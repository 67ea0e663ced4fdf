package dev.antiphon.internal.telemetry.metrics;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.Outbox;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/// Counts the audio on its way to clients.
final class AudioMeters {
  private final Set<Outbox> outboxes = ConcurrentHashMap.newKeySet();
  private final Counter sent;
  private final Counter seconds;
  private final Counter late;
  private final Counter dropped;

  AudioMeters(MeterRegistry registry) {
    sent = new Family(registry, "antiphon.frames.sent", "Frames of audio sent").of();
    seconds = new Family(registry, "antiphon.spoken.seconds", "Audio sent").of();
    late = new Family(registry, "antiphon.frames.late", "Frames that came after a gap").of();
    dropped = new Family(registry, "antiphon.frames.dropped", "Frames of cut replies").of();
    Gauge.builder("antiphon.ring.used", () -> outboxes.stream().mapToInt(Outbox::queued).sum())
        .description("Entries waiting in the calls' output rings")
        .register(registry);
    Gauge.builder("antiphon.ring.capacity", () -> outboxes.size() * Outbox.RING_CAPACITY)
        .description("Entries that the calls' output rings can hold")
        .register(registry);
  }

  void follow(CallContext call) {
    Outbox outbox = call.outbox();
    outboxes.add(outbox);
    call.scope().own(() -> outboxes.remove(outbox));
  }

  void burst(int frames, long micros, int lateFrames, int droppedFrames) {
    sent.increment(frames);
    seconds.increment(micros / 1e6);
    if (lateFrames + droppedFrames > 0) {
      late.increment(lateFrames);
      dropped.increment(droppedFrames);
    }
  }
}
