package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Timers.NEVER;

/// What the assistant was saying when an input began over it.
final class Overlap {
  final TrackedResponse response;

  /// Frozen: the whole sentences that had been played.
  final String heard;

  /// Whether a question had begun and was not yet over. No classifier is shown it.
  final boolean duringQuestion;

  /// When the reply was first seen to have gone on from that question.
  long questionPassedMillis = NEVER;

  /// How much text the last interruption request held.
  int judgedLength;

  /// Whether the latest ruling let the assistant talk on, though this was no backchannel. More
  /// words of the same kind then pause nothing.
  boolean talkedOver;

  Overlap(TrackedResponse response, String heard) {
    this.response = response;
    this.heard = heard;
    duringQuestion = TextOps.containsQuestion(response.playing);
  }
}
