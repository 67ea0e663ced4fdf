package dev.antiphon.internal.audio.in;

import static dev.antiphon.providers.internal.vad.VoiceModel.WINDOW_SAMPLES;

import dev.antiphon.internal.call.Samples;

/// Finds the starts and stops of the caller's speech, and mutes the room's. It has no thread or
/// clock, so the same windows always give the same result.
///
/// A [SpeechGate] finds speech in what is louder than the background. Its start is passed on once
/// [SpeakerLevels] takes a syllable for the caller's. Other speech is *held*: it is muted, and
/// teaches the background's level. A person waits for an answer and a television does not, so held
/// speech that may be the caller's is passed on after all, late, when a long pause follows it.
final class CallerGate {
  /// How far back a start can be when it is found, unless its speech was held.
  static final int ONSET_LAG_SAMPLES =
      SpeechGate.ONSET_SAMPLES
          + SpeechGate.LEAD_IN_SAMPLES
          + SoftStart.MOST_WINDOWS * WINDOW_SAMPLES;

  static final long NONE = Long.MAX_VALUE;

  /// After a soft start of 192 ms, one window that the model is so sure of is an onset.
  private static final float SURE = 0.65f;

  private static final int LONG_SOFT_START_WINDOWS = 6;

  /// 96 ms: after the caller's sound, the room's is left to the model, which hears weak endings.
  private static final int HANGOVER_SAMPLES = 3 * WINDOW_SAMPLES;

  /// The pause after which held speech counts as waiting for an answer. A television's gap of three
  /// seconds is shorter, even with the faint sounds at its edges.
  private static final int WAITING_SAMPLES = 3_750 * Samples.PER_MILLI;

  /// How much held speech is kept, if it may be the caller's and if not.
  private static final int LONG_HOLD_SAMPLES = 30 * Samples.RATE;

  private static final int SHORT_HOLD_SAMPLES = 5 * Samples.RATE;

  /// 2.5 s of speech that is far below the caller's ends theirs, even if it is new to the call.
  /// Less could be their own voice, trailing off.
  private static final int FADED_WINDOWS = 78;

  /// 900 ms will do if the caller spoke before the room could be heard alone.
  private static final int OPENING_FADED_WINDOWS = 28;

  /// 512 ms: a window teaches the background's level only if no start has claimed it by then.
  private static final int LEARNING_AGE = 16;

  /// 160 ms on each side of the caller's sound is not muted, for the consonants under the room's.
  private static final int MARGIN_SAMPLES = 5 * WINDOW_SAMPLES;

  private static final int RECENT_SAMPLES = RecentWindows.COUNT * WINDOW_SAMPLES;

  /// Also told which audio is the room's.
  interface Listener extends SpeechGate.Listener {
    void mute(long from, long to);

    void unmuteFrom(long position);
  }

  private final Listener listener;
  private final SpeechGate gate = new SpeechGate(new Candidates());
  private final SpeakerLevels levels = new SpeakerLevels();
  private final RecentWindows recent = new RecentWindows();

  private final SpeechLevel utterance = new SpeechLevel();

  private final SpeechLevel held = new SpeechLevel();

  /// The windows of speech since the last that was clearly of the louder voice.
  private int fadedWindows;

  /// One bit for each recent window that held speech, the newest lowest.
  private int voiced;

  private boolean speaking;

  /// Whether the speech began as the call did, before any of the caller's.
  private boolean opening = true;

  /// The end of the latest window.
  private long end;

  private long scoredSamples;

  /// The start of the speech that the [SpeechGate] hears, whoever's it is.
  private long candidateFrom = NONE;

  private long heldFrom = NONE;
  private long heldTo;
  private long lastHeldSound;

  /// The end of the caller's latest window that was not masked.
  private long lastAudible;

  /// The end of the latest window that was clearly of the louder voice.
  private long lastClear;

  private long lastStop;
  private long settled;

  CallerGate(Listener listener) {
    this.listener = listener;
  }

  /// Takes the window that ends at position `windowEnd`, with its level in dBFS.
  void step(float probability, float level, long windowEnd, GateSettings settings) {
    end = windowEnd;
    scoredSamples += WINDOW_SAMPLES;
    recent.add(level);
    boolean speech = probability >= settings.threshold();
    boolean masked = levels.isMasked(level);
    voiced = voiced << 1 | (speech ? 1 : 0);
    boolean hangover = speaking && end - lastAudible <= HANGOVER_SAMPLES;
    gate.step(masked && !hangover ? 0 : probability, end, settings);
    if (!speaking && speech && !masked) {
      considerStart(probability);
    }
    if (speaking) {
      followCaller(speech, masked);
    }
    if (!speaking) {
      followRoom();
    }
    settle();
  }

  /// Up to where the audio may go to a recogniser that follows it. What comes after may yet prove
  /// to be the room's, or the caller's first sound.
  long settled() {
    return settled;
  }

  /// Where the held speech begins, whose audio must be kept, or [#NONE].
  long heldFrom() {
    return heldFrom;
  }

  /// Whether a long pause would make the held speech the caller's.
  boolean awaitsPause() {
    return heldFrom != NONE
        && (levels.mayBeCallers(held) || levels.mayHaveMoved(held, heldFrom - lastStop));
  }

  /// Ends any speech, as the audio has ended at this position.
  void stop(long position) {
    gate.stop(position);
    judgeHeld(position);
    settled = position;
  }

  /// Takes held speech for the caller's if it may be, and ends it.
  void judgeHeld(long position) {
    if (awaitsPause()) {
      gate.reset();
      candidateFrom = NONE;
      voiced = 0;
      startHeld(heldTo, position);
      listener.speechStopped(heldTo, position);
    }
    heldFrom = NONE;
  }

  /// The held speech, up to `stop`, was the caller's, and so what it taught was wrong.
  private void startHeld(long stop, long knownAt) {
    levels.caller.restartFrom(held);
    levels.background.clear();
    listener.unmuteFrom(heldFrom - MARGIN_SAMPLES);
    listener.speechStarted(heldFrom, knownAt);
    heldFrom = NONE;
    fadedWindows = 0;
    lastStop = stop;
  }

  /// Ends any speech without saying so, as the audio is cut at this position.
  void reset(long position) {
    gate.reset();
    if (speaking) {
      endUtterance(position);
    }
    candidateFrom = NONE;
    heldFrom = NONE;
    voiced = 0;
    lastStop = position;
    settled = position;
  }

  private void considerStart(float probability) {
    float syllable = Math.max(recent.syllable(0), recent.syllable(1));
    if (candidateFrom == NONE
        && probability >= SURE
        && !levels.background.isHeard()
        && SoftStart.windows(recent, 1) >= LONG_SOFT_START_WINDOWS) {
      gate.confirmOnset(end);
      syllable = recent.level(0);
    }
    if (candidateFrom == NONE) {
      return;
    }
    long began = Math.min(heldFrom, candidateFrom);
    long intoCall = scoredSamples - (end - began);
    if (!levels.starts(syllable, intoCall)) {
      return;
    }
    long sample = Math.max(dateStart(syllable), lastStop);
    if (sample <= heldFrom && heldFrom != NONE && !levels.caller.isKnown()) {
      levels.background.clear(); // It was the caller's own voice.
    }
    speaking = true;
    opening = levels.isOpening(intoCall) && !levels.background.isPresent();
    heldFrom = NONE;
    lastAudible = end;
    lastClear = end;
    utterance.clear();
    fadedWindows = 0;
    if (levels.background.isPresent()) {
      muteBetween(settled, sample - MARGIN_SAMPLES);
    }
    listener.unmuteFrom(sample - MARGIN_SAMPLES);
    listener.speechStarted(sample, end);
  }

  private long dateStart(float syllable) {
    if (levels.background.isHeard()) {
      return continuesHeld(syllable) ? heldFrom : firstAboveBackground();
    }
    int voiceWindows = (int) ((end - candidateFrom) / WINDOW_SAMPLES);
    long sample = candidateFrom - (long) SoftStart.windows(recent, voiceWindows) * WINDOW_SAMPLES;
    return continuesHeld(syllable) ? Math.min(heldFrom, sample) : sample;
  }

  /// Whether the held speech was only the quiet beginning of what is now heard.
  private boolean continuesHeld(float syllable) {
    return heldFrom != NONE
        && !levels.standsOut(syllable)
        && !levels.background.isPresent()
        && levels.mayBeCallers(held);
  }

  private long firstAboveBackground() {
    int age = (int) Math.min(RecentWindows.COUNT, (end - candidateFrom) / WINDOW_SAMPLES) - 1;
    while (age > 0 && !levels.isAboveBackground(recent.level(age))) {
      age--;
    }
    return end - (age + 1L) * WINDOW_SAMPLES;
  }

  private void followCaller(boolean speech, boolean masked) {
    if (masked) {
      return;
    }
    lastAudible = end;
    if (!speech) {
      return;
    }
    float syllable = recent.syllable(0);
    utterance.add(syllable);
    if (hasFaded(levels.continues(syllable, utterance, opening))) {
      long sample = lastClear + MARGIN_SAMPLES;
      endUtterance(sample);
      leaveToRoom(sample);
    }
  }

  /// Takes a window of speech, and says whether a much quieter voice is all that is left.
  private boolean hasFaded(boolean clear) {
    lastClear = clear ? end : lastClear;
    fadedWindows = clear ? 0 : fadedWindows + 1;
    return fadedWindows >= fadedLimit();
  }

  private int fadedLimit() {
    return opening ? OPENING_FADED_WINDOWS : FADED_WINDOWS;
  }

  /// The caller stopped at this sample, and what the model has heard since was the room.
  private void leaveToRoom(long sample) {
    int windows = (int) Math.min(RecentWindows.COUNT - 1, (end - sample) / WINDOW_SAMPLES);
    voiced &= (1 << windows) - 1;
    for (int age = windows - 1; age > LEARNING_AGE; age--) {
      learnBackground(age);
    }
    candidateFrom = candidateFrom == NONE ? NONE : sample;
    listener.mute(sample, end);
    listener.speechStopped(sample, end);
  }

  private void endUtterance(long sample) {
    speaking = false;
    fadedWindows = 0;
    lastStop = sample;
    levels.learnCaller(utterance, opening);
  }

  private void followRoom() {
    learnBackground(LEARNING_AGE);
    boolean sustained = (voiced & 0b111) == 0b111;
    if (sustained && heldFrom == NONE) {
      heldFrom = Math.max(lastStop, Math.min(candidateFrom, end - SpeechGate.ONSET_SAMPLES));
      held.clear();
    }
    if (sustained) {
      held.add(recent.syllable(0));
      heldTo = end;
      int longest = levels.mayBeCallers(held) ? LONG_HOLD_SAMPLES : SHORT_HOLD_SAMPLES;
      heldFrom = Math.max(heldFrom, end - longest);
      if (!levels.caller.isKnown() && hasFaded(SpeakerLevels.isNear(recent.syllable(0), held))) {
        long sample = Math.max(lastClear, heldFrom) + MARGIN_SAMPLES;
        startHeld(sample, end);
        leaveToRoom(sample);
      }
    } else if (heldFrom != NONE && hasPaused()) {
      judgeHeld(end);
    }
  }

  /// The model can miss faint speech for seconds, so sound that is like the held speech puts off
  /// its pause.
  private boolean hasPaused() {
    if (SpeakerLevels.soundsLike(recent, held)) {
      lastHeldSound = end;
    }
    return end - Math.max(heldTo, lastHeldSound) >= WAITING_SAMPLES
        || end - heldTo >= 2 * WAITING_SAMPLES;
  }

  private void learnBackground(int age) {
    if ((voiced >>> age & 1) == 1) {
      levels.learnBackground(recent.level(age));
    } else {
      levels.background.notHeard();
    }
  }

  private void settle() {
    boolean present = levels.background.isPresent();
    long upTo = end;
    if (speaking && fadedWindows >= fadedLimit() / 2) {
      upTo = settled;
    } else if (speaking && present) {
      upTo = muteBetween(lastAudible + MARGIN_SAMPLES, end - MARGIN_SAMPLES);
    } else if (!speaking && (present || heldFrom != NONE)) {
      long next = Math.min(end - SpeechGate.ONSET_SAMPLES, candidateFrom);
      upTo = muteBetween(settled, Math.max(next, end - RECENT_SAMPLES) - MARGIN_SAMPLES);
    }
    settled = Math.max(settled, Math.min(upTo, end));
  }

  /// Returns the later of the two positions.
  private long muteBetween(long from, long to) {
    if (from < to) {
      listener.mute(from, to);
    }
    return Math.max(from, to);
  }

  /// Takes the starts and stops of anyone's speech.
  private final class Candidates implements SpeechGate.Listener {
    @Override
    public void speechStarted(long sample, long knownAt) {
      candidateFrom = sample;
    }

    @Override
    public void speechStopped(long sample, long knownAt) {
      candidateFrom = NONE;
      if (speaking) {
        endUtterance(sample);
        voiced = 0;
        if (levels.background.isPresent()) {
          muteBetween(lastAudible + MARGIN_SAMPLES, knownAt);
        }
        settled = knownAt;
        listener.speechStopped(sample, knownAt);
      }
    }
  }
}
