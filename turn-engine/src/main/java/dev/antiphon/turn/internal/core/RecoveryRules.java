package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import org.jspecify.annotations.Nullable;

/// Ends the open input's wait when there are no words to judge, or no judgement ends it.
final class RecoveryRules {
  /// How many recovery periods a batch recogniser's caller may speak, with no pause at all, while
  /// nothing waits for them to finish.
  private static final int MONOLOGUE_PERIODS = 3;

  private final TurnState state;
  private final EndOfTurnRules endOfTurnRules;
  private final long periodMillis;

  RecoveryRules(TurnState state, EndOfTurnRules endOfTurnRules) {
    this.state = state;
    this.endOfTurnRules = endOfTurnRules;
    periodMillis = state.tuning.millis(Tunable.RECOVERY_TIMEOUT);
  }

  @Nullable Reason reasonToClose(UserInput input) {
    InputText transcript = input.transcript;
    if (input.voice.isActive()) {
      return isUnbroken(input) ? ReasonCode.UNBROKEN_SOUND.because("the detector never stopped") : null;
    }
    if (transcript.lagsSpeech()) {
      // By then even an unfinished sentence would be over, and the final is a second attempt.
      boolean late =
          state.timers.elapsed(input.voice.stoppedMillis(), endOfTurnRules.longestWaitMillis(input))
              || state.timers.elapsed(transcript.awaitedSinceMillis(), periodMillis);
      if (late) {
        return ReasonCode.NO_TRANSCRIPT.because("none since speech stopped");
      }
      return transcript.unchangedMillis() >= periodMillis ? deadline() : null;
    }
    if (!transcript.hasWords() && (!state.streams() || hasBeenIdle(input))) {
      return transcript.isEcho() ? ReasonCode.ECHO.because("so far") : ReasonCode.NO_TEXT.because("so far");
    }
    return state.timers.elapsed(transcript.revisedMillis(), periodMillis) ? deadline() : null;
  }

  private boolean hasBeenIdle(UserInput input) {
    long since = Math.max(input.quietSinceMillis(), input.transcript.revisedMillis());
    return state.elapsed(since, Tunable.TEXT_IDLE);
  }

  private Reason deadline() {
    return ReasonCode.RECOVERY.because("no new text for " + periodMillis + " ms");
  }

  /// Only a final can tell noise from a user whom the recogniser is not reporting. Asking for one
  /// cuts nobody off: the rest of the speech is the next input, and no answer starts over it.
  private boolean isUnbroken(UserInput input) {
    if (!state.streams()) {
      // A recogniser that still owes a final is not given more to do.
      if (input.voice.isCarriedOver()
          && state.inputs.stream().noneMatch(UserInput::awaitsFinal)
          && state.timers.elapsed(input.voice.onsetMillis(), periodMillis / 2)) {
        return true;
      }
      boolean keepsAnswerWaiting = state.pausedId != 0 || state.turn.respondReason != null;
      long limit = keepsAnswerWaiting ? periodMillis : MONOLOGUE_PERIODS * periodMillis;
      return state.timers.elapsed(input.voice.onsetMillis(), limit);
    }
    InputText transcript = input.transcript;
    if (input.stallReportedAtRevision != transcript.revision()
        && state.timers.elapsed(transcript.revisedMillis(), periodMillis)) {
      input.stallReportedAtRevision = transcript.revision();
      String evidence = "speech with no new text for " + periodMillis + " ms";
      state.decide(new TurnDecision.CapabilityFailure(ReasonCode.RECOGNITION_STALLED.because(evidence)));
    }
    // A reopened recogniser gets time to report. Less, if the last one had closed its utterance.
    long grace = transcript.isEndpointed() ? periodMillis / 5 : periodMillis;
    return state.timers.elapsed(transcript.revisedMillis(), periodMillis + grace);
  }
}
