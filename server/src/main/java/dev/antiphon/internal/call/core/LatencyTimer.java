package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Samples;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Times the wait for a reply's first audio. Each moment is put down to the one part that the call
/// was waiting for, so the parts add up to the whole.
final class LatencyTimer {
  enum Part {
    RECOGNITION,
    DECISION,
    AGENT,
    SYNTHESIS
  }

  private final Step step;
  private final Map<Part, Long> spentMillis = new EnumMap<>(Part.class);
  private @Nullable Part part;
  private long sinceMillis;
  private @Nullable Long speechEndMillis;
  private long detectionMillis;

  LatencyTimer(Step step) {
    this.step = step;
  }

  /// Starts again from speech that ended at this sample, as became known at `knownAt`.
  void speechEnded(long sample, long knownAt) {
    reset();
    speechEndMillis = Samples.toMillis(sample);
    detectionMillis = Samples.toMillis(knownAt - sample);
    enter(Part.RECOGNITION);
  }

  /// Null means that no reply is on its way, and forgets the time so far.
  void waitFor(@Nullable Part next) {
    if (next == null) {
      reset();
    } else {
      enter(next);
    }
  }

  void firstAudioSent(String itemId) {
    enter(Part.SYNTHESIS);
    step.send(
        new CallEvent.Latency(
            itemId,
            speechEndMillis,
            detectionMillis,
            spentMillis.getOrDefault(Part.RECOGNITION, 0L),
            spentMillis.getOrDefault(Part.DECISION, 0L),
            spentMillis.getOrDefault(Part.AGENT, 0L),
            spentMillis.getOrDefault(Part.SYNTHESIS, 0L)));
    reset();
  }

  private void enter(Part next) {
    if (part != null) {
      spentMillis.merge(part, step.millis() - sinceMillis, Long::sum);
    }
    part = next;
    sinceMillis = step.millis();
  }

  private void reset() {
    spentMillis.clear();
    part = null;
    speechEndMillis = null;
    detectionMillis = 0;
  }
}
