package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Timers.NEVER;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;

/// Tracks the responses, and asks for one response to each turn.
final class ResponseRules {
  private final TurnState state;
  private final PendingTurn turn;

  ResponseRules(TurnState state) {
    this.state = state;
    turn = state.turn;
  }

  void started(long id) {
    if (state.responses.start(id) && state.interrupts()) {
      // No response was live at the last commit, so this one answers it, whoever asked for it.
      turn.clearResponseDue();
      turn.askedMillis = NEVER;
      state.inputs.forEach(input -> input.tookFloor = false);
    }
  }

  void ended(long id) {
    if (state.responses.end(id, state.now())) {
      turn.close();
    }
  }

  /// A response's first audio closes its turn. Audio that is held back has not been heard.
  void noteFirstAudio() {
    TrackedResponse begun =
        state.responses.newest(
            response -> response.isRunning() && !response.audible && hasBegun(response));
    if (begun == null || state.pausedId != 0) {
      return;
    }
    begun.audible = true;
    turn.close();
    for (UserInput input : state.inputs) {
      if (input.overlap == null && !input.transcript.hasWords() && state.interrupts()) {
        input.overlap = state.responses.overlap(); // Taken for noise, it now overlaps the audio.
        input.classification.clear();
      }
    }
  }

  private static boolean hasBegun(TrackedResponse response) {
    return !response.heard.isEmpty() || !response.playing.isEmpty();
  }

  /// Gives up on an acknowledgement that has not come.
  void expire() {
    TrackedResponse stopping =
        state.responses.newest(response -> response.isLive() && response.wasYielded());
    if (stopping != null
        && state.elapsed(stopping.yieldedMillis, Tunable.ACKNOWLEDGEMENT_TIMEOUT)) {
      state.responses.end(stopping.id, state.now());
      fail(
          ReasonCode.YIELD_TIMEOUT.because(
              "response " + stopping.id + " did not confirm its stop"));
    }
    if (state.elapsed(turn.askedMillis, Tunable.ACKNOWLEDGEMENT_TIMEOUT)) {
      turn.askedMillis = NEVER;
      fail(ReasonCode.RESPONSE_TIMEOUT.because("no response started"));
    }
  }

  private void fail(Reason reason) {
    state.decide(new TurnDecision.CapabilityFailure(reason));
  }

  /// If the user has gone on speaking, one answer follows all of it. Returns whether the answer is
  /// due no more.
  boolean respond() {
    Reason respondReason = turn.respondReason;
    if (respondReason == null || !state.responsesHaveStopped() || isUserStillSpeaking()) {
      return false;
    }
    turn.clearResponseDue();
    if (!state.tuning.is(Tunable.CREATES_RESPONSES)) {
      return true;
    }
    if (state.interrupts()) {
      turn.askedMillis = state.now();
    } else {
      turn.close(); // This response cannot be taken back, so nothing can continue its turn.
    }
    state.decide(new TurnDecision.Respond(respondReason));
    return true;
  }

  private boolean isUserStillSpeaking() {
    boolean sound = false;
    for (UserInput input : state.inputs) {
      if (input.transcript.hasWords() || input.askedForSilence) {
        return true;
      }
      boolean textAwaited = input.awaitsFinal() || input.transcript.lagsSpeech();
      sound |= input.holdsPlayback || (textAwaited && !input.isBackground);
    }
    long longest = 2 * state.tuning.millis(Tunable.RECOVERY_TIMEOUT);
    return sound && !state.timers.elapsed(turn.responseDueMillis, longest);
  }
}
