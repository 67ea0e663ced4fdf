package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.JournalRecord;
import org.jspecify.annotations.Nullable;

/// Records the tokens and the audio that a call has used.
final class UsageRecorder {
  /// How much audio may go uncounted when a node dies.
  private static final long INTERVAL_MILLIS = 5_000;

  private final Step step;
  private long inputCounted;
  private long outputCounted;
  private long dueMillis = INTERVAL_MILLIS;

  // What a service reported while no response was active.
  private int unclaimedInput;
  private int unclaimedOutput;

  UsageRecorder(Step step) {
    this.step = step;
  }

  /// Records these tokens, with the audio that has passed since the last time.
  void record(@Nullable String responseId, int inputTokens, int outputTokens) {
    long input = Math.max(0, step.inputMillis() - inputCounted);
    long output = Math.max(0, step.now().playedNanos() / 1_000_000 - outputCounted);
    dueMillis = step.millis() + INTERVAL_MILLIS;
    inputCounted += input;
    outputCounted += output;
    if (inputTokens != 0 || outputTokens != 0 || input != 0 || output != 0) {
      step.observe(new JournalRecord.Used(responseId, inputTokens, outputTokens, input, output));
    }
  }

  /// Keeps tokens for the next response or, if none comes, for the call's end.
  void addUnclaimed(int inputTokens, int outputTokens) {
    unclaimedInput += inputTokens;
    unclaimedOutput += outputTokens;
  }

  void giveUnclaimedTo(Response response) {
    response.addTokens(unclaimedInput, unclaimedOutput);
    unclaimedInput = 0;
    unclaimedOutput = 0;
  }

  void advance() {
    if (step.millis() >= dueMillis) {
      record(null, 0, 0);
    }
    step.wakeAt(dueMillis);
  }

  void recordRest() {
    record(null, unclaimedInput, unclaimedOutput);
  }
}
