package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.internal.core.Evidence.Ruling;
import dev.antiphon.turn.internal.language.PhraseRules;
import org.jspecify.annotations.Nullable;

/// Holds playback back while an input is in doubt, and lets it go on when none is.
final class Pauses {
  /// A streaming recogniser that has heard nothing is given this much of a pause, and this long
  /// after the sound stops, to prove that it was speech. In a sound that goes on, it has 2 s.
  private static final long WORDLESS_PAUSE_MILLIS = 550;

  private static final long AFTER_STOP_MILLIS = 100;
  private static final long WORDLESS_SOUND_MILLIS = 2_000;

  /// A reply that has been held back this long for nothing is not held for mere sound again.
  private static final long NOISY_MILLIS = 5_000;

  private final Floor floor;
  private Reason release = Why.WITHDRAWN.because("");

  Pauses(Floor floor) {
    this.floor = floor;
  }

  /// Works out which inputs are in doubt. It comes before they are settled, to keep the reason.
  void weigh() {
    Reply running = floor.replies.running();
    for (Input input : floor.inputs) {
      boolean held = input.holdsPlayback;
      input.holdsPlayback = input.lostFor == null && isInDoubt(input, running);
      if (held && !input.holdsPlayback) {
        release = whyReleased(input);
        if (running != null && !input.wording.hasWords()) {
          running.noisy |= floor.now() - input.openedMillis >= NOISY_MILLIS;
        }
      }
    }
  }

  void withdrawn() {
    release = Why.WITHDRAWN.because("the client cut its audio");
  }

  void apply() {
    Input holder = null;
    for (Input input : floor.inputs) {
      holder = input.holdsPlayback ? input : holder;
    }
    Reply running = floor.replies.running();
    if (holder != null && running != null && floor.interrupts()) {
      if (floor.pausedId == 0) {
        floor.pausedId = running.id;
        Why why = holder.overlap == null ? Why.BEFORE_AUDIO : Why.OVERLAP;
        floor.decide(new TurnDecision.Pause(running.id, why.because("input " + holder.id)));
      }
    } else if (floor.pausedId != 0) {
      Reason reason = running == null ? Why.RESPONSE_ENDED.because("while paused") : release;
      floor.decide(new TurnDecision.Resume(floor.pausedId, reason));
      floor.pausedId = 0;
    }
  }

  private boolean isInDoubt(Input input, @Nullable Reply running) {
    Wording wording = input.wording;
    Overlap overlap = input.overlap;
    if (!wording.hasWords() || (overlap != null && wording.isBehind())) {
      return maybeSpeech(input, running) && (overlap == null || hasLasted(input));
    }
    if (overlap == null) {
      return true;
    }
    Ruling ruling = input.evidence.ruling;
    if (ruling != null) {
      return ruling.takesFloor() && hasLasted(input);
    }
    boolean backchannel = wording.match() == PhraseRules.Match.BACKCHANNEL;
    if (backchannel && !floor.isStable(input)) {
      return false;
    }
    return input.holdsPlayback || (!overlap.talkedOver && !backchannel && hasLasted(input));
  }

  private boolean hasLasted(Input input) {
    return input.holdsPlayback || floor.elapsed(input.voice.onsetMillis(), Tunable.PAUSE_DELAY);
  }

  /// Whether a sound that has no text of its own yet is worth keeping quiet for.
  private boolean maybeSpeech(Input input, @Nullable Reply running) {
    Wording wording = input.wording;
    if (input.isBackground) {
      return false;
    }
    // On a line that echoes, every pause would end the sound, and every resume begin it again.
    if (wording.isFinal() || (running != null && (running.echoes || running.noisy))) {
      return false;
    }
    if (!floor.streams()) {
      return wording.isBehind();
    }
    Voice voice = input.voice;
    long pauseEnds = floor.tuning.millis(Tunable.PAUSE_DELAY) + WORDLESS_PAUSE_MILLIS;
    boolean lapsed =
        voice.isActive()
            ? floor.timers.elapsed(voice.onsetMillis(), WORDLESS_SOUND_MILLIS)
            : floor.timers.elapsed(voice.onsetMillis(), pauseEnds)
                && floor.timers.elapsed(input.quietSinceMillis(), AFTER_STOP_MILLIS);
    boolean lapsedBefore = !voice.isActive() && !input.holdsPlayback;
    return !wording.isEcho() && !lapsed && !lapsedBefore;
  }

  private static Reason whyReleased(Input input) {
    Ruling ruling = input.evidence.ruling;
    if (input.lostFor != null) {
      return input.lostFor;
    }
    if (!input.wording.hasWords()) {
      return Settlement.wordless(input.wording);
    }
    return ruling == null ? Why.BACKCHANNEL.because("so far") : ruling.reason();
  }
}
