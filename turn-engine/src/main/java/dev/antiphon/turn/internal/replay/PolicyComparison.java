package dev.antiphon.turn.internal.replay;

import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.internal.replay.TurnRecording.Step;
import dev.antiphon.turn.internal.replay.TurnReplay.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Makes a [TurnReplay]: runs a second policy beside the recorded one, and notes where they differ.
final class PolicyComparison {
  /// Each rejoin replays the call from its start. Past this many, the rest is shown as recorded.
  private static final int MAX_DIVERGENCES = 200;

  private final TurnRecording recording;
  private final TurnPolicy recorded;
  private final TurnPolicy tried;
  private final ReplayedCoordinator original;
  private final List<TurnReplay.Entry> entries = new ArrayList<>();
  private final List<Long> divergences = new ArrayList<>();

  /// Null from a divergence until the recorded call has no input left to commit or discard.
  private @Nullable ReplayedCoordinator trial;

  PolicyComparison(TurnRecording recording, TurnPolicy recorded, TurnPolicy tried) {
    this.recording = recording;
    this.recorded = recorded;
    this.tried = tried;
    original = new ReplayedCoordinator(recording, recorded);
    trial = new ReplayedCoordinator(recording, tried);
  }

  TurnReplay run() {
    List<Step> steps = recording.steps();
    // Once this release decides differently from the recording, its input ids and query tokens
    // differ too, and the recorded answers no longer match them.
    boolean reproduced = true;
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      runEarlierTimers(step.millis());
      compare(step);
      List<RecordedDecision> again = original.step(step.event(), step.millis());
      reproduced &=
          commonPrefix(step.decisions(), again) == Math.max(step.decisions().size(), again.size());
      if (trial == null
          && reproduced
          && !original.hasInputs()
          && divergences.size() < MAX_DIVERGENCES) {
        trial = rejoin(steps.subList(0, i + 1));
      }
    }
    return new TurnReplay(List.copyOf(entries), List.copyOf(divergences), reproduced);
  }

  /// Fires the second policy's timers that are due first. The recording has ticks only for the
  /// recorded policy's waits, and those came a little late.
  private void runEarlierTimers(long untilMillis) {
    long until = Math.min(untilMillis, original.deadlineMillis());
    while (trial != null && trial.deadlineMillis() < until) {
      long millis = trial.deadlineMillis();
      List<RecordedDecision> decided = trial.step(TurnEvent.TICK, millis);
      if (!decided.isEmpty()) {
        show(millis, Kind.REPLAYED, decided);
        diverge(millis);
      }
    }
  }

  private void compare(Step step) {
    long millis = step.millis();
    if (!(step.event() instanceof TurnEvent.Tick)) {
      entries.add(new TurnReplay.Entry(millis, Kind.EVENT, EventFormat.write(step.event())));
    }
    List<RecordedDecision> then = step.decisions();
    if (trial == null) {
      show(millis, Kind.RECORDED, then);
      return;
    }
    List<RecordedDecision> now = trial.step(step.event(), millis);
    int same = commonPrefix(then, now);
    show(millis, Kind.DECISION, now.subList(0, same));
    if (same < Math.max(then.size(), now.size())) {
      show(millis, Kind.REPLAYED, now.subList(same, now.size()));
      show(millis, Kind.RECORDED, then.subList(same, then.size()));
      diverge(millis);
    }
  }

  /// The length of the common prefix.
  private static int commonPrefix(List<RecordedDecision> then, List<RecordedDecision> now) {
    int same = 0;
    while (same < Math.min(then.size(), now.size()) && then.get(same).isSameAs(now.get(same))) {
      same++;
    }
    return same;
  }

  private void diverge(long millis) {
    divergences.add(millis);
    trial = null;
  }

  private ReplayedCoordinator rejoin(List<Step> past) {
    var rerun = new ReplayedCoordinator(recording, recorded);
    past.forEach(step -> rerun.step(step.event(), step.millis()));
    rerun.use(tried);
    return rerun;
  }

  private void show(long millis, Kind kind, List<RecordedDecision> decisions) {
    decisions.forEach(it -> entries.add(new TurnReplay.Entry(millis, kind, it.describe())));
  }
}
