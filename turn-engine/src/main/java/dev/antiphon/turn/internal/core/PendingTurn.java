package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Timers.NEVER;

import dev.antiphon.turn.TurnDecision.Reason;
import org.jspecify.annotations.Nullable;

/// The committed inputs whose response the user has not begun to hear, and the state of the request
/// for that response.
final class PendingTurn {
  /// More than a classifier needs to judge how a text ends, in code points.
  private static final int KEPT_TEXT = 2_000;

  /// Its last input, or 0.
  long inputId;

  String text = "";

  /// Why a response is due, and since when; null once it has been asked for.
  @Nullable Reason respondReason;

  long responseDueMillis = NEVER;

  /// When the response was asked for; `NEVER` once it has started.
  long askedMillis = NEVER;

  void extend(long committedId, String words) {
    inputId = committedId;
    text = TextOps.tail(TextOps.join(text, words), KEPT_TEXT);
  }

  /// Later speech is a turn of its own.
  void close() {
    inputId = 0;
    text = "";
  }

  void markResponseDue(Reason reason, long now) {
    respondReason = reason;
    responseDueMillis = now;
  }

  void clearResponseDue() {
    respondReason = null;
    responseDueMillis = NEVER;
  }

  boolean awaitsResponse() {
    return askedMillis != NEVER;
  }
}
