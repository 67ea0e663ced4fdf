package dev.antiphon.media.internal.pacing;

/// Models a listener who plays audio as soon as it has any, and stops while starved or frozen.
///
/// Positions are nanoseconds of audio since the call began. Time is passed in. Not thread-safe.
public final class PlayoutClock {
  private long sent;
  private long unplayed;
  private long updatedAt;
  private boolean frozen;

  /// How much the listener has been sent and has not played.
  public long lead(long nowNanos) {
    if (!frozen && unplayed > 0) {
      unplayed = Math.max(0, unplayed - Math.max(0, nowNanos - updatedAt));
    }
    updatedAt = nowNanos;
    return unplayed;
  }

  public long played(long nowNanos) {
    return sent - lead(nowNanos);
  }

  public long sent() {
    return sent;
  }

  public void send(long audioNanos, long nowNanos) {
    unplayed = lead(nowNanos) + audioNanos;
    sent += audioNanos;
  }

  /// The listener stops, or plays on, keeping what it has.
  public void freeze(boolean stopped, long nowNanos) {
    lead(nowNanos);
    frozen = stopped;
  }

  /// The listener drops what it has not played.
  public void clear(long nowNanos) {
    sent = played(nowNanos);
    unplayed = 0;
    frozen = false;
  }
}
