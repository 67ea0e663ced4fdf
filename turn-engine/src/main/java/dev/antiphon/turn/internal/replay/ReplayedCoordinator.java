package dev.antiphon.turn.internal.replay;

import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.internal.core.ClassifierQuery;
import dev.antiphon.turn.internal.core.Coordinator;
import java.util.ArrayList;
import java.util.List;

/// A core that is fed from a recording, and whose policy can be changed between steps.
final class ReplayedCoordinator implements TurnPolicy, ClassifierQuery.Dispatcher {
  private final List<RecordedDecision> decided = new ArrayList<>();
  private final Coordinator core;
  private TurnPolicy policy;

  ReplayedCoordinator(TurnRecording recording, TurnPolicy policy) {
    this.policy = policy;
    core =
        new Coordinator(recording.tuning(), this, it -> decided.add(RecordedDecision.of(it)), this);
  }

  void use(TurnPolicy changed) {
    policy = changed;
  }

  List<RecordedDecision> step(TurnEvent event, long millis) {
    decided.clear();
    core.step(event, millis);
    return List.copyOf(decided);
  }

  long deadlineMillis() {
    return core.deadlineMillis();
  }

  boolean hasInputs() {
    return core.hasInputs();
  }

  @Override
  public long waitMillis(EndOfTurnClassifier.Result result, long configuredMillis) {
    return policy.waitMillis(result, configuredMillis);
  }

  @Override
  public Disposition dispose(InterruptionClassifier.Verdict verdict) {
    return policy.dispose(verdict);
  }

  /// No classifier runs: the recording holds the answers.
  @Override
  public void ask(ClassifierQuery query) {}

  @Override
  public void withdraw(long token) {}
}
