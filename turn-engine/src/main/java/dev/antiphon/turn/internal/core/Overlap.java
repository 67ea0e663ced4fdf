package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Timers.NEVER;

/// What the assistant was saying when an input began over it.
final class Overlap {
  final TrackedResponse response;

  /// The whole sentences that had been played when the input began.
  final String heard;

  /// Whether the assistant was in the middle of a question. Classifiers see only `heard`.
  final boolean duringQuestion;

  /// When the response was first seen to be past that question.
  long questionPassedMillis = NEVER;

  /// The length of the text in the last interruption query.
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
