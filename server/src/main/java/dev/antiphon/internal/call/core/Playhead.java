package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.CallEvent;

/// Where the client is in the audio that it has been sent, and the controls that pause and stop it.
final class Playhead {
  private final Step step;
  private boolean paused;

  Playhead(Step step) {
    this.step = step;
  }

  long playedNanos() {
    return step.now().playedNanos();
  }

  /// Whether the client has audio left to play, or is being held.
  boolean isBusy() {
    return paused || playedNanos() < step.now().sentNanos();
  }

  /// Whether the position stands still, because the client has been told to fall silent.
  boolean isFrozen() {
    return paused && step.setup().clientPausesAtOnce();
  }

  /// Asks for a step once so much more has been played. While frozen, the resume brings one.
  void wakeAfter(long nanos) {
    if (!isFrozen()) {
      step.wakeAt(step.millis() + 1 + Math.ceilDiv(nanos, 1_000_000));
    }
  }

  void pause(boolean hold) {
    if (hold != paused) {
      paused = hold;
      step.run(new Effect.PausePlayback(hold));
      step.send(new CallEvent.PlaybackPaused(hold));
    }
  }

  /// Drops everything unplayed, and ends a pause. Returns the position at which playback stopped.
  long stop() {
    paused = false;
    step.run(new Effect.StopPlayback());
    step.send(new CallEvent.PlaybackCleared());
    return playedNanos();
  }
}
