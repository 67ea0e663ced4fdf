package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import org.jspecify.annotations.Nullable;

/// Ends the open input's wait when there are no words to judge, or no judgement ends it.
final class Recovery {
  /// How many recovery periods a batch recogniser's caller may speak, with no pause at all, while
  /// nothing waits for them to finish.
  private static final int MONOLOGUE_PERIODS = 3;

  private final Floor floor;
  private final Endings endings;
  private final long periodMillis;

  Recovery(Floor floor, Endings endings) {
    this.floor = floor;
    this.endings = endings;
    periodMillis = floor.tuning.millis(Tunable.RECOVERY_TIMEOUT);
  }

  @Nullable Reason reasonToClose(Input input) {
    Wording wording = input.wording;
    if (input.voice.isActive()) {
      return isUnbroken(input) ? Why.UNBROKEN_SOUND.because("the detector never stopped") : null;
    }
    if (wording.isBehind()) {
      // By then even an unfinished sentence would be over, and the final is a second attempt.
      boolean late =
          floor.timers.elapsed(input.voice.stoppedMillis(), endings.patienceMillis(input))
              || floor.timers.elapsed(wording.owedSinceMillis(), periodMillis);
      if (late) {
        return Why.NO_TRANSCRIPT.because("none since speech stopped");
      }
      return wording.unchangedMillis() >= periodMillis ? deadline() : null;
    }
    if (!wording.hasWords() && (!floor.streams() || hasBeenIdle(input))) {
      return wording.isEcho() ? Why.ECHO.because("so far") : Why.NO_TEXT.because("so far");
    }
    return floor.timers.elapsed(wording.revisedMillis(), periodMillis) ? deadline() : null;
  }

  private boolean hasBeenIdle(Input input) {
    long since = Math.max(input.quietSinceMillis(), input.wording.revisedMillis());
    return floor.elapsed(since, Tunable.TEXT_IDLE);
  }

  private Reason deadline() {
    return Why.RECOVERY.because("no new text for " + periodMillis + " ms");
  }

  /// Only a final can tell noise from a user whom the recogniser is not reporting. Asking for one
  /// cuts nobody off: the rest of the speech is the next input, and no answer starts over it.
  private boolean isUnbroken(Input input) {
    if (!floor.streams()) {
      // A recogniser that still owes a final is not given more to do.
      if (input.voice.isCarriedOver()
          && floor.inputs.stream().noneMatch(Input::awaitsFinal)
          && floor.timers.elapsed(input.voice.onsetMillis(), periodMillis / 2)) {
        return true;
      }
      boolean keepsAnswerWaiting = floor.pausedId != 0 || floor.turn.owedFor != null;
      long limit = keepsAnswerWaiting ? periodMillis : MONOLOGUE_PERIODS * periodMillis;
      return floor.timers.elapsed(input.voice.onsetMillis(), limit);
    }
    Wording wording = input.wording;
    if (input.stallReportedAtRevision != wording.revision()
        && floor.timers.elapsed(wording.revisedMillis(), periodMillis)) {
      input.stallReportedAtRevision = wording.revision();
      String evidence = "speech with no new text for " + periodMillis + " ms";
      floor.decide(new TurnDecision.CapabilityFailure(Why.RECOGNITION_STALLED.because(evidence)));
    }
    // A reopened recogniser gets time to report. Less, if the last one had closed its utterance.
    long grace = wording.isHinted() ? periodMillis / 5 : periodMillis;
    return floor.timers.elapsed(wording.revisedMillis(), periodMillis + grace);
  }
}
