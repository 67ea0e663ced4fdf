package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.internal.core.Classification.Ruling;
import dev.antiphon.turn.internal.language.PhraseRules;
import org.jspecify.annotations.Nullable;

/// Pauses playback while an input may be an interruption, and resumes it when none may be.
final class PauseRules {
  /// With a streaming recogniser, a sound with no text holds playback for 550 ms, and for at least
  /// 100 ms after it stops. A sound that goes on holds it for 2 s from its start.
  private static final long WORDLESS_PAUSE_MILLIS = 550;

  private static final long AFTER_STOP_MILLIS = 100;
  private static final long WORDLESS_SOUND_MILLIS = 2_000;

  /// The most silence that a backchannel costs when its text comes in time.
  private static final long BACKCHANNEL_PAUSE_MILLIS = 560;

  /// A response that noise has paused for this long is not paused again by sound without words.
  private static final long NOISY_MILLIS = 5_000;

  private final TurnState state;
  private Reason release = ReasonCode.WITHDRAWN.because("");

  PauseRules(TurnState state) {
    this.state = state;
  }

  /// Marks the inputs that hold playback. It runs before inputs are committed or discarded, while
  /// the reason for a release is still known.
  void updateHolds() {
    TrackedResponse running = state.responses.running();
    for (UserInput input : state.inputs) {
      boolean held = input.holdsPlayback;
      input.holdsPlayback = input.failureReason == null && shouldHoldPlayback(input, running);
      if (held && !input.holdsPlayback) {
        release = releaseReason(input);
        if (running != null && !input.transcript.hasWords()) {
          running.noisy |= state.now() - input.openedMillis >= NOISY_MILLIS;
        }
      }
    }
  }

  void withdrawn() {
    release = ReasonCode.WITHDRAWN.because("the client cut its audio");
  }

  void apply() {
    UserInput holder = null;
    for (UserInput input : state.inputs) {
      holder = input.holdsPlayback ? input : holder;
    }
    TrackedResponse running = state.responses.running();
    if (holder != null && running != null && state.interrupts()) {
      if (state.pausedId == 0) {
        state.pausedId = running.id;
        ReasonCode code = holder.overlap == null ? ReasonCode.BEFORE_AUDIO : ReasonCode.OVERLAP;
        state.decide(new TurnDecision.Pause(running.id, code.because("input " + holder.id)));
      }
    } else if (state.pausedId != 0) {
      Reason reason = running == null ? ReasonCode.RESPONSE_ENDED.because("while paused") : release;
      state.decide(new TurnDecision.Resume(state.pausedId, reason));
      state.pausedId = 0;
    }
  }

  private boolean shouldHoldPlayback(UserInput input, @Nullable TrackedResponse running) {
    InputText transcript = input.transcript;
    Overlap overlap = input.overlap;
    if (!transcript.hasWords() || (overlap != null && transcript.lagsSpeech())) {
      return maybeSpeech(input, running) && (overlap == null || isPastPauseDelay(input));
    }
    if (overlap == null) {
      return true;
    }
    Ruling ruling = input.classification.ruling;
    if (ruling != null) {
      return ruling.takesFloor() ? isPastPauseDelay(input) : awaitsMore(state, input);
    }
    boolean backchannel = transcript.match() == PhraseRules.Match.BACKCHANNEL;
    if (backchannel && !state.isStable(input)) {
      return false;
    }
    return input.holdsPlayback || (!overlap.talkedOver && !backchannel && isPastPauseDelay(input));
  }

  /// With a batch recogniser, whether a pause goes on after a backchannel, in case "yeah" is
  /// followed by "but how much?". Resuming in the gap would play a scrap of the reply over that.
  static boolean awaitsMore(TurnState state, UserInput input) {
    Ruling ruling = input.classification.ruling;
    long pauseEnds = state.tuning.millis(Tunable.PAUSE_DELAY) + BACKCHANNEL_PAUSE_MILLIS;
    return !state.streams()
        && input.holdsPlayback
        && input.closeReason == null
        && ruling != null
        && ReasonCode.of(ruling.reason()) == ReasonCode.BACKCHANNEL
        && !state.timers.elapsed(input.voice.firstOnsetMillis(), pauseEnds);
  }

  /// Words that follow a backchannel add to its length, so they need not last as long themselves.
  private boolean isPastPauseDelay(UserInput input) {
    VoiceActivity voice = input.voice;
    long since = input.transcript.hasWords() ? voice.firstOnsetMillis() : voice.onsetMillis();
    return input.holdsPlayback || state.elapsed(since, Tunable.PAUSE_DELAY);
  }

  /// Whether a sound that has no text yet should pause playback.
  private boolean maybeSpeech(UserInput input, @Nullable TrackedResponse running) {
    InputText transcript = input.transcript;
    if (input.isBackground) {
      return false;
    }
    // On a line that echoes, every pause would end the sound, and every resume begin it again.
    if (transcript.isFinal() || (running != null && (running.echoes || running.noisy))) {
      return false;
    }
    if (!state.streams()) {
      return transcript.lagsSpeech();
    }
    VoiceActivity voice = input.voice;
    long pauseEnds = state.tuning.millis(Tunable.PAUSE_DELAY) + WORDLESS_PAUSE_MILLIS;
    boolean lapsed =
        voice.isActive()
            ? state.timers.elapsed(voice.onsetMillis(), WORDLESS_SOUND_MILLIS)
            : state.timers.elapsed(voice.onsetMillis(), pauseEnds)
                && state.timers.elapsed(input.quietSinceMillis(), AFTER_STOP_MILLIS);
    boolean lapsedBefore = !voice.isActive() && !input.holdsPlayback;
    return !transcript.isEcho() && !lapsed && !lapsedBefore;
  }

  private static Reason releaseReason(UserInput input) {
    Ruling ruling = input.classification.ruling;
    if (input.failureReason != null) {
      return input.failureReason;
    }
    if (!input.transcript.hasWords()) {
      return CommitRules.wordless(input.transcript);
    }
    return ruling == null ? ReasonCode.BACKCHANNEL.because("so far") : ruling.reason();
  }
}
