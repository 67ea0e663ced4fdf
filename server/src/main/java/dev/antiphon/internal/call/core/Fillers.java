package dev.antiphon.internal.call.core;

import org.jspecify.annotations.Nullable;

/// Decides when a reply that makes no sound says a filler.
///
/// Any reply says one before its first words. A caller who has only sound to go by also gets one
/// later on, while a provider is silent, and from a recording, which needs no synthesiser.
final class Fillers {
  /// A fallback that races has time to answer.
  private static final long FIRST_MILLIS = Failover.RACE_MILLIS + 400;

  /// A sentence that is being synthesised gets this much longer.
  private static final long SYNTHESIS_GRACE_MILLIS = 300;

  private static final long LEAST_MILLIS = 500;
  private static final long LATER_MILLIS = 4_000;

  /// A filler counts as progress, so without a limit a stage that hangs would never be given up.
  private static final int MAX_FILLERS = 3;

  /// What a starved reply is waiting for.
  enum Wait {
    AGENT,
    TOOL,
    MODEL,
    SYNTHESIS
  }

  private final Step step;
  private final CallPhrases phrases;
  private long dueMillis = Step.NO_DEADLINE;
  private long toolDueMillis = Step.NO_DEADLINE;
  private long headStartMillis;
  private int said;

  Fillers(Step step, CallPhrases phrases) {
    this.step = step;
    this.phrases = phrases;
  }

  int said() {
    return said;
  }

  void noteHeadStart(long millis) {
    headStartMillis = millis;
  }

  void toolStarted() {
    toolDueMillis = phrases.fillerDue(step.millis(), 0);
  }

  /// Returns whether one is to be said now.
  ///
  /// @param wait null if the reply has audio to send, or is over
  /// @param first whether it has made no sound yet
  boolean isDue(@Nullable Wait wait, boolean first) {
    boolean onProvider = wait == Wait.MODEL || wait == Wait.SYNTHESIS;
    if (wait == null || said == MAX_FILLERS || (!first && !(onProvider && phrases.areRecorded()))) {
      dueMillis = Step.NO_DEADLINE;
      return false;
    }
    if (dueMillis == Step.NO_DEADLINE) {
      long unplayedMillis = (step.now().sentNanos() - step.playhead().playedNanos()) / 1_000_000;
      dueMillis =
          phrases.fillerDue(
              step.millis(),
              first
                  ? Math.max(LEAST_MILLIS, FIRST_MILLIS - headStartMillis)
                  : unplayedMillis + LATER_MILLIS);
    }
    if (dueMillis == Step.NO_DEADLINE || (wait == Wait.SYNTHESIS && !phrases.areRecorded())) {
      return false;
    }
    boolean due =
        step.isDue(
            switch (wait) {
              case TOOL -> Math.min(dueMillis, toolDueMillis);
              case SYNTHESIS -> dueMillis + (first ? SYNTHESIS_GRACE_MILLIS : 0);
              case AGENT, MODEL -> dueMillis;
            });
    if (due) {
      said++;
      dueMillis = Step.NO_DEADLINE;
    }
    return due;
  }
}
