package dev.antiphon.turn;

import static java.util.Objects.requireNonNull;

import dev.antiphon.turn.internal.core.BuiltInPolicy;

/// Turns a classifier's evidence into what the [TurnCoordinator] should do.
///
/// Each call has its own instance, used on the call's thread. Both methods must be quick and free
/// of side effects. If one throws, the standard policy answers in its place.
public interface TurnPolicy {

  /// How long after the end of speech to wait for more. The recovery deadline bounds it.
  ///
  /// @param result the judgement, which is `UNCERTAIN` if it was not confident enough, or if sound
  ///   and text do not agree
  /// @param configuredMillis the coordinator's wait for it
  default long waitMillis(EndOfTurnClassifier.Result result, long configuredMillis) {
    long suggested = result.waitMillis();
    return suggested > 0 ? Math.min(suggested, configuredMillis) : configuredMillis;
  }

  /// What to do about speech over the assistant. A weak label, a backchannel that may still go on
  /// and a classifier's failure all arrive as `UNCERTAIN`.
  Disposition dispose(InterruptionClassifier.Verdict verdict);

  /// What becomes of the response and of the input.
  ///
  /// @param stopResponse whether the response stops at once, while the user may still be speaking
  /// @param admission when the input joins the conversation
  record Disposition(boolean stopResponse, Admission admission) {
    public Disposition {
      requireNonNull(admission);
    }
  }

  /// When an input joins the conversation.
  enum Admission {
    /// As soon as the user has stopped. The response yields to it.
    NOW,
    /// When the response has been played.
    LATER,
    NEVER
  }

  /// Admits whatever is in doubt: losing a request is worse than a false interruption.
  static TurnPolicy standard() {
    return BuiltInPolicy.STANDARD;
  }

  /// For noisy rooms: drops what is meant for others, and keeps what is in doubt until the response
  /// has been played.
  static TurnPolicy hold() {
    return BuiltInPolicy.HOLD;
  }
}
