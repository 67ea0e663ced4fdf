package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// One call's records, which every rule reads, and the way out for its decisions.
final class Floor {
  final Tuning tuning;
  final Timers timers = new Timers();
  final Replies replies = new Replies();
  final Turn turn = new Turn();

  /// Uncommitted inputs, oldest first. Only the last can be open.
  final List<Input> inputs = new ArrayList<>();

  /// The response named in the pause that is in force, or 0.
  long pausedId;

  private final Consumer<TurnDecision> decisions;

  Floor(Tuning tuning, Consumer<TurnDecision> decisions) {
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

  @Nullable Input open() {
    return inputs.isEmpty() || inputs.getLast().closedFor != null ? null : inputs.getLast();
  }

  /// Whether the user has stopped, and the text covers what they said.
  boolean isAtRest(Input input) {
    return !input.voice.isActive()
        && !input.wording.isBehind()
        && (input.voice.hasStopped()
            || input.wording.isFinal()
            || elapsed(input.wording.revisedMillis(), Tunable.TEXT_IDLE));
  }

  boolean isStable(Input input) {
    return input.wording.isHinted() || isAtRest(input);
  }

  /// Stops whatever is running, if the client allows that.
  void yieldTo(Input input, Reason reason) {
    Reply running = replies.running();
    if (running != null && interrupts()) {
      replies.markYielded(now());
      pausedId = 0;
      input.tookFloor = true;
      decide(new TurnDecision.Yield(running.id, reason));
    }
  }

  /// Whether every response that must stop before a commit is known to have stopped.
  boolean isClear() {
    return !interrupts() || (replies.live() == null && !turn.awaitsResponse());
  }

  TurnSnapshot snapshot() {
    Input open = open();
    Reply live = replies.live();
    boolean awaitingFinal = false;
    for (Input input : inputs) {
      awaitingFinal |= input.awaitsFinal();
    }
    boolean answerComing = !inputs.isEmpty() || turn.awaitsResponse();
    boolean assistant = live != null || (open == null && answerComing);
    return new TurnSnapshot(
        assistant ? TurnSnapshot.Floor.ASSISTANT : TurnSnapshot.Floor.USER,
        open == null ? 0 : open.id,
        open == null ? 0 : open.wording.revision(),
        live == null ? 0 : live.id,
        awaitingFinal);
  }
}
