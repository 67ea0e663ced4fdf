package dev.antiphon.turn.internal.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnPolicy.Admission;
import dev.antiphon.turn.internal.core.Classification.Ruling;

/// Commits or discards the closed inputs. Commits, and requests for silence, keep their order.
final class CommitRules {
  /// An input admitted `LATER` waits at most this long, in case the response's end is never
  /// reported.
  private static final long LONGEST_HOLD_MILLIS = 120_000;

  /// Audio is sent ahead of the listener, so a sentence is still playing when the next one begins.
  private static final long PLAY_OUT_MILLIS = 400;

  private final TurnState state;

  CommitRules(TurnState state) {
    this.state = state;
  }

  /// Final transcripts come in order, so only the oldest missing one can time out.
  void expireFinals() {
    for (UserInput input : state.inputs) {
      if (input.awaitsFinal()) {
        input.finalAwaitedMillis = Math.min(input.finalAwaitedMillis, state.now());
        if (!state.elapsed(input.finalAwaitedMillis, Tunable.FINAL_TIMEOUT)) {
          return;
        }
        input.failureReason =
            ReasonCode.FINAL_TIMEOUT.because("no final transcript for input " + input.id);
        state.decide(new TurnDecision.CapabilityFailure(input.failureReason));
      }
    }
  }

  void settle() {
    for (int i = 0; i < state.inputs.size(); ) {
      UserInput input = state.inputs.get(i);
      if (input.closeReason != null && !input.awaitsFinal() && settle(input, i == 0)) {
        input.classification.clear();
        state.inputs.remove(i);
      } else {
        i++;
      }
    }
  }

  private boolean settle(UserInput input, boolean first) {
    InputText transcript = input.transcript;
    if (input.failureReason != null) {
      return discard(input, input.failureReason, first);
    }
    if (!transcript.hasWords()) {
      return discard(input, wordless(transcript), first);
    }
    if (input.overlap == null) {
      return input.isEarlyStop()
          ? discard(input, ReasonCode.STOP_PHRASE, first)
          : commit(input, transcript.text(), commitReason(input), first);
    }
    Ruling ruling = input.classification.ruling;
    if (ruling == null) {
      return false;
    }
    if (ruling.admits(Admission.NEVER)) {
      return discard(input, ruling.reason(), first);
    }
    if (ruling.admits(Admission.LATER)) {
      if (state.responses.running() != null && !hasWaitedEnough(input, input.overlap, ruling)) {
        return false;
      }
      state.yieldTo(input, ruling.reason());
    }
    // On a line that has not echoed, the assistant's words in a request are a quotation.
    String text = input.overlap.response.echoes ? transcript.withoutEcho() : transcript.text();
    return commit(input, text, ruling.reason(), first);
  }

  private static Reason commitReason(UserInput input) {
    Reason closeReason = requireNonNull(input.closeReason);
    return switch (requireNonNull(ReasonCode.of(closeReason))) {
      case NO_TEXT, NOISE, ECHO, STOP ->
          ReasonCode.LATE_TEXT.because("taken for " + closeReason.code() + " until its final");
      default -> closeReason;
    };
  }

  static Reason wordless(InputText transcript) {
    return transcript.isEcho()
        ? ReasonCode.ECHO.because("repeats what was just played")
        : ReasonCode.NO_TEXT.because("sound with no words");
  }

  private boolean hasWaitedEnough(UserInput input, Overlap overlap, Ruling ruling) {
    if (ReasonCode.of(ruling.reason()) == ReasonCode.EARLY_ANSWER
        && !(overlap.response.isLive() && TextOps.endsInQuestion(overlap.response.begun()))) {
      overlap.questionPassedMillis = Math.min(overlap.questionPassedMillis, state.now());
    }
    return state.timers.elapsed(overlap.questionPassedMillis, PLAY_OUT_MILLIS)
        || state.timers.elapsed(input.finalMillis, LONGEST_HOLD_MILLIS);
  }

  private boolean commit(UserInput input, String text, Reason reason, boolean first) {
    if (!first || !state.responsesHaveStopped()) {
      return false;
    }
    state.decide(new TurnDecision.Commit(input.id, text, state.turn.inputId, reason));
    state.turn.extend(input.id, text.strip());
    state.turn.markResponseDue(ReasonCode.COMMITTED.because("input " + input.id), state.now());
    return true;
  }

  private boolean discard(UserInput input, Reason reason, boolean first) {
    if (input.askedForSilence) {
      state.yieldTo(input, ReasonCode.STOP.because("the user asked for silence"));
      if (!first || !state.responsesHaveStopped()) {
        return false;
      }
      state.turn.clearResponseDue();
      state.turn.close();
      state.inputs.forEach(other -> other.tookFloor = false); // No answer is to be restored.
    } else if (input.tookFloor) {
      String evidence = "input " + input.id + " stopped a response and came to nothing";
      state.turn.markResponseDue(ReasonCode.FALSE_INTERRUPTION.because(evidence), state.now());
    }
    state.decide(new TurnDecision.Discard(input.id, reason));
    return true;
  }
}
