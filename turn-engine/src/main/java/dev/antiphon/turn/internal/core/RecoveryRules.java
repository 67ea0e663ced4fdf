package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import org.jspecify.annotations.Nullable;

/// Closes an input that the other rules would leave open: it has no words, or its text has stalled.
final class RecoveryRules {
  /// With a batch recogniser, unbroken speech is cut after this many recovery periods, or after one
  /// if a response is waiting for it.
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
      return isUnbroken(input)
          ? ReasonCode.UNBROKEN_SOUND.because("the detector never stopped")
          : null;
    }
    if (transcript.lagsSpeech()) {
      // By now even an unfinished sentence would be over, and asking for the final is a retry.
      boolean late =
          state.timers.elapsed(input.voice.stoppedMillis(), endOfTurnRules.longestWaitMillis(input))
              || state.timers.elapsed(transcript.awaitedSinceMillis(), periodMillis);
      if (late) {
        return ReasonCode.NO_TRANSCRIPT.because("none since speech stopped");
      }
      return transcript.unchangedMillis() >= periodMillis ? deadline() : null;
    }
    if (!transcript.hasWords() && (!state.streams() || hasBeenIdle(input))) {
      return transcript.isEcho()
          ? ReasonCode.ECHO.because("so far")
          : ReasonCode.NO_TEXT.because("so far");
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

  /// Whether the sound has gone on too long. Only a final transcript can tell noise from speech
  /// that the recogniser is not reporting. Asking for one cuts nobody off: the rest of the speech
  /// is the next input, and no response starts over it.
  private boolean isUnbroken(UserInput input) {
    if (!state.streams()) {
      // Wait while an earlier final transcript is outstanding.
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
      state.decide(
          new TurnDecision.CapabilityFailure(ReasonCode.RECOGNITION_STALLED.because(evidence)));
    }
    // The call now reopens the recogniser, which gets time to report: less after an endpoint.
    long grace = transcript.isEndpointed() ? periodMillis / 5 : periodMillis;
    return state.timers.elapsed(transcript.revisedMillis(), periodMillis + grace);
  }
}
