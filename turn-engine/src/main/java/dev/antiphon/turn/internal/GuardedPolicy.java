package dev.antiphon.turn.internal;

import static java.util.Objects.requireNonNull;

import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnPolicy;

/// Keeps a call alive when its policy throws or gives nothing.
record GuardedPolicy(TurnPolicy policy) implements TurnPolicy {
  private static final System.Logger LOG = System.getLogger(GuardedPolicy.class.getName());

  @Override
  public long waitMillis(EndOfTurnClassifier.Result result, long configuredMillis) {
    try {
      return policy.waitMillis(result, configuredMillis);
    } catch (RuntimeException e) {
      return standIn(e).waitMillis(result, configuredMillis);
    }
  }

  @Override
  public Disposition dispose(InterruptionClassifier.Verdict verdict) {
    try {
      return requireNonNull(policy.dispose(verdict), "The policy gave no disposition");
    } catch (RuntimeException e) {
      return standIn(e).dispose(verdict);
    }
  }

  private static TurnPolicy standIn(RuntimeException cause) {
    LOG.log(System.Logger.Level.WARNING, "A turn policy failed; the standard one answers", cause);
    return TurnPolicy.standard();
  }
}
