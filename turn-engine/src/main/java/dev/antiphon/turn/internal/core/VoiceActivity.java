package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Timers.NEVER;

import dev.antiphon.turn.InputState;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnSnapshot;

/// What the voice detector has reported about one input.
final class VoiceActivity {
  private static final int SAMPLES_PER_MILLI = 16;

  private boolean active;
  private boolean carriedOver;
  private int onsets;
  private long firstOnsetMillis;
  private long onsetMillis;
  private long soundBeganMillis;
  private long stoppedMillis = NEVER;
  private long spokenMillis;
  private int detectorMillis;

  /// Audio positions in milliseconds: of the input's first speech, and of its latest start or stop.
  private long firstPosition = InputState.UNKNOWN;

  private long position = InputState.UNKNOWN;

  VoiceActivity(long openedMillis) {
    firstOnsetMillis = openedMillis;
    onsetMillis = openedMillis;
  }

  void start(TurnEvent.SpeechStarted event, long now) {
    active = true;
    onsets++;
    onsetMillis = now - event.agoMillis();
    firstOnsetMillis = Math.min(firstOnsetMillis, onsetMillis);
    soundBeganMillis = onsetMillis;
    stoppedMillis = NEVER;
    position = event.sample() / SAMPLES_PER_MILLI;
    if (firstPosition == InputState.UNKNOWN) {
      firstPosition = position;
    }
  }

  /// Takes over speech that was going on when the last input was cut.
  void carryOver(VoiceActivity last) {
    soundBeganMillis = last.soundBeganMillis;
    active = true;
    carriedOver = true;
  }

  void stop(TurnEvent.SpeechStopped event, long now) {
    long end = event.sample() / SAMPLES_PER_MILLI;
    if (active) {
      long length = carriedOver ? now - event.agoMillis() - onsetMillis : end - position;
      spokenMillis += Math.max(0, length);
    }
    position = end;
    detectorMillis = event.agoMillis();
    end(now);
  }

  /// There may be speech whose start was not reported.
  void missOnset() {
    onsets++;
  }

  /// The input's audio ends here, in the middle of speech.
  void cut(long now) {
    spokenMillis += now - onsetMillis;
    end(now);
  }

  private void end(long now) {
    active = false;
    carriedOver = false;
    stoppedMillis = now;
  }

  boolean isActive() {
    return active;
  }

  boolean isCarriedOver() {
    return carriedOver;
  }

  boolean hasStopped() {
    return stoppedMillis != NEVER;
  }

  long firstOnsetMillis() {
    return firstOnsetMillis;
  }

  /// When the latest stretch of speech began, by its first sample.
  long onsetMillis() {
    return onsetMillis;
  }

  /// When that stretch began, even if it was carried over from an earlier input.
  long soundBeganMillis() {
    return soundBeganMillis;
  }

  /// When the stop became known, or `NEVER`.
  long stoppedMillis() {
    return stoppedMillis;
  }

  /// The silence that the detector had heard when it reported the stop.
  int detectorMillis() {
    return detectorMillis;
  }

  /// The silence before this speech, by the audio and not the clock.
  long gapBefore(TurnEvent.SpeechStarted next) {
    return hasStopped() ? next.sample() / SAMPLES_PER_MILLI - position : 0;
  }

  long spanMillis() {
    return firstPosition == InputState.UNKNOWN ? 0 : position - firstPosition;
  }

  /// How long the input's sound has lasted, or 0 unless it is one sound, heard from its start.
  long soundMillis(long now) {
    return onsets == 1 && firstOnsetMillis == onsetMillis
        ? spokenMillis + (active ? now - onsetMillis : 0)
        : 0;
  }

  InputState describe(
      int revision,
      InputState.Boundary boundary,
      TurnSnapshot.State dialogue,
      String language,
      long now) {
    long speech = active ? spokenMillis + now - onsetMillis : spokenMillis;
    return new InputState(
        revision,
        boundary,
        dialogue,
        active,
        speech > 0 ? speech : InputState.UNKNOWN,
        hasStopped() ? detectorMillis + now - stoppedMillis : InputState.UNKNOWN,
        position,
        language);
  }
}
