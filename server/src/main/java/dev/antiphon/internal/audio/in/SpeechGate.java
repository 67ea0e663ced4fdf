package dev.antiphon.internal.audio.in;

import dev.antiphon.internal.call.Samples;
import dev.antiphon.providers.internal.vad.VoiceModel;

/// Turns each window's speech probability into starts and stops, measured in samples.
final class SpeechGate {
  /// 96 ms: shorter sounds are clicks.
  static final int ONSET_SAMPLES = 3 * VoiceModel.WINDOW_SAMPLES;

  /// The model can be unsure for a syllable. An onset is dated back through up to 128 ms of that,
  /// so that the wait before playback pauses counts from the first sample.
  static final int LEAD_IN_SAMPLES = 4 * VoiceModel.WINDOW_SAMPLES;

  /// Speech with no pause for this long is cut and starts again, so that it reaches a recogniser.
  static final int LONGEST_SPEECH_SAMPLES = 120 * Samples.RATE;

  /// Once speech has begun, it takes a clearly lower probability to end it.
  private static final double HYSTERESIS = 0.15;

  private static final long NONE = -1;

  /// Told where speech began or ended, and at which position that became known.
  interface Listener {
    void speechStarted(long sample, long knownAt);

    void speechStopped(long sample, long knownAt);
  }

  private final Listener listener;
  private boolean speaking;
  private long onset = NONE;
  private long leadIn = NONE;
  private long silenceFrom = NONE;

  SpeechGate(Listener listener) {
    this.listener = listener;
  }

  /// Takes the window that ends at position `end`.
  void step(float probability, long end, GateSettings settings) {
    long start = end - VoiceModel.WINDOW_SAMPLES;
    double threshold = settings.threshold();
    if (!speaking) {
      onset = probability < threshold ? NONE : onset == NONE ? Math.max(0, start) : onset;
      leadIn = probability < threshold / 2 ? NONE : leadIn == NONE ? Math.max(0, start) : leadIn;
      if (end - onset >= ONSET_SAMPLES) {
        confirmOnset(end);
      }
      return;
    }
    if (probability >= threshold) {
      silenceFrom = NONE;
    } else if (silenceFrom == NONE
        && probability < Math.max(threshold - HYSTERESIS, threshold / 2)) {
      silenceFrom = start;
    }
    long silence = silenceFrom == NONE ? NONE : end - silenceFrom;
    if (silence >= (long) settings.silenceMillis() * Samples.PER_MILLI
        || end - onset >= LONGEST_SPEECH_SAMPLES) {
      stop(end);
    }
  }

  /// Starts speech if the last window held any, for there is other evidence that it is no click.
  void confirmOnset(long end) {
    if (!speaking && onset != NONE) {
      speaking = true;
      listener.speechStarted(Math.max(leadIn, onset - LEAD_IN_SAMPLES), end);
    }
  }

  /// Ends any speech, as the audio has ended at this position.
  void stop(long position) {
    if (speaking) {
      long sample = silenceFrom == NONE ? position : silenceFrom;
      reset();
      listener.speechStopped(sample, position);
    }
  }

  /// Ends any speech without saying so.
  void reset() {
    speaking = false;
    onset = NONE;
    leadIn = NONE;
    silenceFrom = NONE;
  }
}
