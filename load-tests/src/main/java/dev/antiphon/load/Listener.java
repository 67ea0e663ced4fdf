package dev.antiphon.load;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// One caller's ear: it pairs replies with turns, and plays each through a modelled buffer. It has
/// no clock, so every event brings its time.
final class Listener {
  static final long BUFFER_NANOS = 100_000_000;

  /// Servers pad or trim the end of each sentence to their own frame size.
  private static final long LENGTH_TOLERANCE_NANOS = 100_000_000;

  /// A reply that began later could not end before the caller speaks again.
  private static final long BEGIN_WITHIN_NANOS = 4_000_000_000L;

  private static final long END_WITHIN_NANOS = 10_000_000_000L;

  private static final class Turn {
    final Tally tally;
    final long spokenAt;
    final long cutAfter;
    long firstAudioAt;
    long lastAudioAt;
    long audioNanos;
    boolean gapped;

    Turn(Tally tally, long spokenAt, long cutAfter) {
      this.tally = tally;
      this.spokenAt = spokenAt;
      this.cutAfter = cutAfter;
      tally.turnOpened();
    }
  }

  private final Supplier<Tally> current;
  private final Tally unjudged;
  private @Nullable Turn waiting;
  private @Nullable Turn playing;

  /// @param unjudged takes the turns that fall outside the current window
  Listener(Supplier<Tally> current, Tally unjudged) {
    this.current = current;
    this.unjudged = unjudged;
  }

  /// The last sample of a remark was due.
  ///
  /// @param cutAfter how much later the caller will speak over the reply, or 0 for never
  void spoke(long at, long cutAfter) {
    if (waiting != null) {
      fail(waiting, "a turn had no reply");
    }
    waiting = new Turn(tallyAt(at), at, cutAfter);
  }

  void audio(long now, long nanos) {
    if (playing == null) {
      playing = waiting;
      waiting = null;
      if (playing == null) {
        tallyAt(now).fault("a reply answered no turn");
        playing = new Turn(unjudged, now, 0);
      }
      playing.firstAudioAt = now;
      playing.tally.replyBegan(Math.max(0, now - playing.spokenAt));
    }
    Turn turn = playing;
    boolean spokenOver = turn.cutAfter > 0 && now - turn.spokenAt > turn.cutAfter;
    if (!turn.gapped && !spokenOver && now - turn.firstAudioAt > BUFFER_NANOS + turn.audioNanos) {
      turn.gapped = true;
      turn.tally.replyGapped();
    }
    turn.audioNanos += nanos;
    turn.lastAudioAt = now;
  }

  /// `response.done` came.
  void done() {
    Turn turn = playing;
    if (turn == null) {
      return;
    }
    playing = null;
    long missing = Lines.REPLY_LENGTH.toNanos() - turn.audioNanos;
    if (turn.cutAfter > 0) {
      long bargeInAt = turn.spokenAt + turn.cutAfter;
      turn.tally.replyStopped(turn.lastAudioAt - bargeInAt);
      if (missing <= LENGTH_TOLERANCE_NANOS) {
        turn.tally.fault("a barge-in did not stop its reply");
      } else if (bargeInAt - turn.firstAudioAt > BUFFER_NANOS + turn.audioNanos) {
        turn.tally.fault("a reply ran dry before its barge-in");
      }
    } else if (Math.abs(missing) > LENGTH_TOLERANCE_NANOS) {
      turn.tally.fault(missing > 0 ? "a reply was cut short" : "a reply was too long");
    }
    turn.tally.turnClosed();
  }

  void error(long now, String message) {
    tallyAt(now).fault("the server sent an error: " + message);
  }

  /// Gives up on what is overdue.
  void tick(long now) {
    if (waiting != null && now - waiting.spokenAt > BEGIN_WITHIN_NANOS) {
      fail(waiting, "a turn had no reply");
      waiting = null;
    }
    if (playing != null && now - playing.spokenAt > END_WITHIN_NANOS) {
      fail(playing, "a reply did not end");
      playing = null;
    }
  }

  private Tally tallyAt(long nanos) {
    Tally tally = current.get();
    return tally.covers(nanos) ? tally : unjudged;
  }

  private static void fail(Turn turn, String why) {
    turn.tally.fault(why);
    turn.tally.turnClosed();
  }
}
