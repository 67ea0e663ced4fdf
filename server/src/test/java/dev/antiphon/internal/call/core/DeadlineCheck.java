package dev.antiphon.internal.call.core;

/// The core asks for a step whenever time alone will give it something to do. So a step that comes
/// before its deadline, with no news, does nothing. Without this, a forgotten deadline would hide
/// behind the next one.
final class DeadlineCheck extends Check {
  /// Playback is counted in nanoseconds, and its deadlines are rounded up.
  private static final long ROUNDING_MILLIS = 2;

  private long deadline;

  @Override
  void input(Input input) {
    if (input instanceof Input.TimePassed && step.now().millis() < deadline - ROUNDING_MILLIS) {
      require(step.effects().isEmpty(), "nothing is due before the deadline", step.effects());
    }
    deadline = step.deadline();
  }
}
