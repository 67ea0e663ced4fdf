package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Timers.NEVER;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;

/// Keeps the response records, and asks for one response to each turn.
final class Responses {
  private final Floor floor;
  private final Turn turn;

  Responses(Floor floor) {
    this.floor = floor;
    turn = floor.turn;
  }

  void started(long id) {
    if (floor.replies.start(id) && floor.interrupts()) {
      // Nothing was live at the last commit, so this response has seen it, whoever asked for it.
      turn.oweNothing();
      turn.askedMillis = NEVER;
      floor.inputs.forEach(input -> input.tookFloor = false);
    }
  }

  void ended(long id) {
    if (floor.replies.end(id, floor.now())) {
      turn.close();
    }
  }

  /// A response's first audio closes its turn. Audio that is held back has not been heard.
  void noticeAudio() {
    Reply begun =
        floor.replies.newest(reply -> reply.isRunning() && !reply.audible && hasBegun(reply));
    if (begun == null || floor.pausedId != 0) {
      return;
    }
    begun.audible = true;
    turn.close();
    for (Input input : floor.inputs) {
      if (input.overlap == null && !input.wording.hasWords() && floor.interrupts()) {
        input.overlap = floor.replies.overlap(); // It was taken for noise, and lost the floor.
        input.evidence.clear();
      }
    }
  }

  private static boolean hasBegun(Reply reply) {
    return !reply.heard.isEmpty() || !reply.playing.isEmpty();
  }

  /// Gives up on an acknowledgement that has not come.
  void expire() {
    Reply stopping = floor.replies.newest(reply -> reply.isLive() && reply.wasYielded());
    if (stopping != null
        && floor.elapsed(stopping.yieldedMillis, Tunable.ACKNOWLEDGEMENT_TIMEOUT)) {
      floor.replies.end(stopping.id, floor.now());
      fail(Why.YIELD_TIMEOUT.because("response " + stopping.id + " did not confirm its stop"));
    }
    if (floor.elapsed(turn.askedMillis, Tunable.ACKNOWLEDGEMENT_TIMEOUT)) {
      turn.askedMillis = NEVER;
      fail(Why.RESPONSE_TIMEOUT.because("no response started"));
    }
  }

  private void fail(Reason reason) {
    floor.decide(new TurnDecision.CapabilityFailure(reason));
  }

  /// If the user has gone on speaking, one answer follows all of it.
  void respond() {
    Reason owedFor = turn.owedFor;
    if (owedFor == null || !floor.isClear() || userGoesOn()) {
      return;
    }
    turn.oweNothing();
    if (!floor.tuning.is(Tunable.CREATES_RESPONSES)) {
      return;
    }
    if (floor.interrupts()) {
      turn.askedMillis = floor.now();
    } else {
      turn.close(); // This response cannot be taken back, so nothing can continue its turn.
    }
    floor.decide(new TurnDecision.Respond(owedFor));
  }

  private boolean userGoesOn() {
    boolean sound = false;
    for (Input input : floor.inputs) {
      if (input.wording.hasWords() || input.askedForSilence) {
        return true;
      }
      boolean textOwed = input.awaitsFinal() || input.wording.isBehind();
      sound |= input.holdsPlayback || (textOwed && !input.isBackground);
    }
    long longest = 2 * floor.tuning.millis(Tunable.RECOVERY_TIMEOUT);
    return sound && !floor.timers.elapsed(turn.owedMillis, longest);
  }
}
