package dev.antiphon.internal.cascade;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.hearing.Tape;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Times the wait for a reply's first audio. Each moment is put down to the one stage that the call
/// was waiting for, so the parts add up to the whole. Call thread only.
final class LatencyWatch {
  enum Stage {
    RECOGNITION,
    DECISION,
    AGENT,
    SYNTHESIS
  }

  private final CallContext call;
  private final Map<Stage, Long> spentMillis = new EnumMap<>(Stage.class);
  private @Nullable Stage stage;
  private long sinceMillis;
  private @Nullable Long speechEndMillis;
  private long detectionMillis;

  LatencyWatch(CallContext call) {
    this.call = call;
  }

  /// Starts again from speech that ended at this sample, as became known at `knownAt`.
  void speechEnded(long sample, long knownAt) {
    reset();
    speechEndMillis = sample / Tape.SAMPLES_PER_MILLI;
    detectionMillis = (knownAt - sample) / Tape.SAMPLES_PER_MILLI;
    enter(Stage.RECOGNITION);
  }

  /// Null means that no reply is on its way, and forgets the time so far.
  void waitFor(@Nullable Stage next) {
    if (next == null) {
      reset();
    } else {
      enter(next);
    }
  }

  void firstAudioSent(String itemId) {
    enter(Stage.SYNTHESIS);
    call.emit(
        new CallEvent.Latency(
            itemId,
            speechEndMillis,
            detectionMillis,
            spentMillis.getOrDefault(Stage.RECOGNITION, 0L),
            spentMillis.getOrDefault(Stage.DECISION, 0L),
            spentMillis.getOrDefault(Stage.AGENT, 0L),
            spentMillis.getOrDefault(Stage.SYNTHESIS, 0L)));
    reset();
  }

  private void enter(Stage next) {
    long now = call.millis().getAsLong();
    if (stage != null) {
      spentMillis.merge(stage, now - sinceMillis, Long::sum);
    }
    stage = next;
    sinceMillis = now;
  }

  private void reset() {
    spentMillis.clear();
    stage = null;
    speechEndMillis = null;
    detectionMillis = 0;
  }
}
