package dev.antiphon.turn.internal.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnPolicy.Admission;
import dev.antiphon.turn.internal.core.Evidence.Ruling;
import java.util.Set;

/// Commits or discards the closed inputs. Commits, and requests for silence, keep their order.
final class Settlement {
  /// An input is kept for later at most this long, in case the response's end is never reported.
  private static final long LONGEST_HOLD_MILLIS = 120_000;

  /// Audio is sent ahead of the listener, so a sentence is still playing when the next one begins.
  private static final long PLAY_OUT_MILLIS = 400;

  private static final Set<String> CLOSED_AS_NO_TURN =
      Set.of(Why.NO_TEXT.code(), Why.NOISE.code(), Why.ECHO.code(), Why.STOP.code());

  private final Floor floor;

  Settlement(Floor floor) {
    this.floor = floor;
  }

  /// Finals come in order, so only the oldest one that is missing is on the clock.
  void expireFinals() {
    for (Input input : floor.inputs) {
      if (input.awaitsFinal()) {
        input.finalOwedMillis = Math.min(input.finalOwedMillis, floor.now());
        if (!floor.elapsed(input.finalOwedMillis, Tunable.FINAL_TIMEOUT)) {
          return;
        }
        input.lostFor = Why.FINAL_TIMEOUT.because("no final transcript for input " + input.id);
        floor.decide(new TurnDecision.CapabilityFailure(input.lostFor));
      }
    }
  }

  void settle() {
    for (int i = 0; i < floor.inputs.size(); ) {
      Input input = floor.inputs.get(i);
      if (input.closedFor != null && !input.awaitsFinal() && settle(input, i == 0)) {
        input.evidence.clear();
        floor.inputs.remove(i);
      } else {
        i++;
      }
    }
  }

  private boolean settle(Input input, boolean first) {
    Wording wording = input.wording;
    if (input.lostFor != null) {
      return discard(input, input.lostFor, first);
    }
    if (!wording.hasWords()) {
      return discard(input, wordless(wording), first);
    }
    if (input.overlap == null) {
      return input.isEarlyStop()
          ? discard(input, Why.STOP.because("exact phrase"), first)
          : commit(input, wording.text(), whyOver(input), first);
    }
    Ruling ruling = input.evidence.ruling;
    if (ruling == null) {
      return false;
    }
    if (ruling.admits(Admission.NEVER)) {
      return discard(input, ruling.reason(), first);
    }
    if (ruling.admits(Admission.LATER)) {
      if (floor.replies.running() != null && !hasWaitedEnough(input, input.overlap, ruling)) {
        return false;
      }
      floor.yieldTo(input, ruling.reason());
    }
    // On a line that has not echoed, the assistant's words in a request are a quotation.
    String text = input.overlap.reply.echoes ? wording.own() : wording.text();
    return commit(input, text, ruling.reason(), first);
  }

  private static Reason whyOver(Input input) {
    Reason closedFor = requireNonNull(input.closedFor);
    return CLOSED_AS_NO_TURN.contains(closedFor.code())
        ? Why.LATE_TEXT.because("taken for " + closedFor.code() + " until its final")
        : closedFor;
  }

  static Reason wordless(Wording wording) {
    return wording.isEcho()
        ? Why.ECHO.because("repeats what was just played")
        : Why.NO_TEXT.because("sound with no words");
  }

  private boolean hasWaitedEnough(Input input, Overlap overlap, Ruling ruling) {
    if (ruling.why() == Why.EARLY_ANSWER
        && !(overlap.reply.isLive() && Texts.endsInQuestion(overlap.reply.begun()))) {
      overlap.questionPassedMillis = Math.min(overlap.questionPassedMillis, floor.now());
    }
    return floor.timers.elapsed(overlap.questionPassedMillis, PLAY_OUT_MILLIS)
        || floor.timers.elapsed(input.finalMillis, LONGEST_HOLD_MILLIS);
  }

  private boolean commit(Input input, String text, Reason reason, boolean first) {
    if (!first || !floor.isClear()) {
      return false;
    }
    floor.decide(new TurnDecision.Commit(input.id, text, floor.turn.inputId, reason));
    floor.turn.extend(input.id, text.strip());
    floor.turn.owe(Why.COMMITTED.because("input " + input.id), floor.now());
    return true;
  }

  private boolean discard(Input input, Reason reason, boolean first) {
    if (input.askedForSilence) {
      floor.yieldTo(input, Why.STOP.because("the user asked for silence"));
      if (!first || !floor.isClear()) {
        return false;
      }
      floor.turn.oweNothing();
      floor.turn.close();
      floor.inputs.forEach(other -> other.tookFloor = false); // No answer is to be restored.
    } else if (input.tookFloor) {
      String evidence = "input " + input.id + " stopped a response and came to nothing";
      floor.turn.owe(Why.FALSE_INTERRUPTION.because(evidence), floor.now());
    }
    floor.decide(new TurnDecision.Discard(input.id, reason));
    return true;
  }
}
