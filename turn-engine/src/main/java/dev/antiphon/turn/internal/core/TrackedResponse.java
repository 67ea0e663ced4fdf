package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Timers.NEVER;

/// One response, from when it is being prepared until it has been played or stopped.
final class TrackedResponse {
  final long id;
  String heard = "";
  String playing = "";
  boolean audible;
  long yieldedMillis = NEVER;
  long endedMillis = NEVER;

  /// Whether its own words have come back as input.
  boolean echoes;

  /// Whether sound without words has already paused it for a long time.
  boolean noisy;

  TrackedResponse(long id) {
    this.id = id;
  }

  boolean isLive() {
    return endedMillis == NEVER;
  }

  boolean wasYielded() {
    return yieldedMillis != NEVER;
  }

  /// Live, and not told to stop.
  boolean isRunning() {
    return isLive() && !wasYielded();
  }

  String begun() {
    return TextOps.join(heard, playing);
  }
}
