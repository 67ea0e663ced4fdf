package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// One call's inputs, responses and timers, which every rule reads, and the sink for decisions.
final class TurnState {
  final Tuning tuning;
  final Timers timers = new Timers();
  final RecentResponses responses = new RecentResponses();
  final PendingTurn turn = new PendingTurn();

  /// Uncommitted inputs, oldest first. Only the last can be open.
  final List<UserInput> inputs = new ArrayList<>();

  /// ISO 639-1, or empty if nobody has named one.
  String language = "";

  /// The response that is paused, or 0.
  long pausedId;

  private final Consumer<TurnDecision> decisions;

  TurnState(Tuning tuning, Consumer<TurnDecision> decisions) {
    this.tuning = tuning;
    this.decisions = decisions;
  }

  void decide(TurnDecision decision) {
    decisions.accept(decision);
  }

  long now() {
    return timers.now();
  }

  boolean elapsed(long since, Tunable wait) {
    return timers.elapsed(since, tuning.millis(wait));
  }

  boolean streams() {
    return tuning.is(Tunable.TRANSCRIPTS_STREAM);
  }

  boolean interrupts() {
    return tuning.is(Tunable.INTERRUPTS_RESPONSES);
  }

  @Nullable UserInput open() {
    return inputs.isEmpty() || inputs.getLast().closeReason != null ? null : inputs.getLast();
  }

  /// Whether the user has stopped, and the text covers what they said.
  boolean hasStoppedWithText(UserInput input) {
    return !input.voice.isActive()
        && !input.transcript.lagsSpeech()
        && (input.voice.hasStopped()
            || input.transcript.isFinal()
            || elapsed(input.transcript.revisedMillis(), Tunable.TEXT_IDLE));
  }

  boolean isStable(UserInput input) {
    return input.transcript.isEndpointed() || hasStoppedWithText(input);
  }

  /// Stops whatever is running, if the client allows that.
  void yieldTo(UserInput input, Reason reason) {
    TrackedResponse running = responses.running();
    if (running != null && interrupts()) {
      responses.markYielded(now());
      pausedId = 0;
      input.tookFloor = true;
      decide(new TurnDecision.Yield(running.id, reason));
    }
  }

  /// Whether every response that must stop before a commit is known to have stopped.
  boolean responsesHaveStopped() {
    return !interrupts() || (responses.live() == null && !turn.awaitsResponse());
  }

  TurnSnapshot snapshot() {
    UserInput open = open();
    TrackedResponse live = responses.live();
    boolean awaitingFinal = false;
    for (UserInput input : inputs) {
      awaitingFinal |= input.awaitsFinal();
    }
    boolean answerComing = !inputs.isEmpty() || turn.awaitsResponse();
    boolean assistant = live != null || (open == null && answerComing);
    return new TurnSnapshot(
        assistant ? TurnSnapshot.Floor.ASSISTANT : TurnSnapshot.Floor.USER,
        open == null ? 0 : open.id,
        open == null ? 0 : open.transcript.revision(),
        live == null ? 0 : live.id,
        awaitingFinal);
  }
}
