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
  /// 288 ms: how far a start is dated back through a sound that leads into the voice.
  private static final int SOFT_START_WINDOWS = 9;

  /// How far back a start can be when it is found, unless its speech was held.
  static final int ONSET_LAG_SAMPLES =
      SpeechGate.ONSET_SAMPLES + SpeechGate.LEAD_IN_SAMPLES + SOFT_START_WINDOWS * WINDOW_SAMPLES;

  static final long NONE = Long.MAX_VALUE;

  /// A soft start is within so many dB of the voice, and so many above the quiet before it.
  private static final float SOFT_START_BELOW_VOICE = 25;

  private static final float SOFT_START_ABOVE_QUIET = 15;

  /// The pause after which held speech counts as waiting for an answer.
  private static final int WAITING_SAMPLES = 2_500 * Samples.PER_MILLI;

  /// How much held speech is kept, if it may be the caller's and if not.
  private static final int LONG_HOLD_SAMPLES = 30 * Samples.RATE;

  private static final int SHORT_HOLD_SAMPLES = 5 * Samples.RATE;

  /// 768 ms of speech that is far below the caller's ends theirs, even if it is new to the call.
  private static final int FADED_WINDOWS = 24;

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

  /// The end of the utterance, since its last syllable that was clearly the caller's.
  private final SpeechLevel fading = new SpeechLevel();

  private final SpeechLevel held = new SpeechLevel();

  /// One bit for each recent window that held speech, the newest lowest.
  private int voiced;

  private boolean speaking;
  private long end;
  private long scoredSamples;
  private long candidateFrom = NONE;
  private long heldFrom = NONE;
  private long heldTo;
  private long lastAudible;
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
    gate.step(masked ? 0 : probability, end, settings);
    if (!speaking && speech && !masked && candidateFrom != NONE) {
      startIfCallers();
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
    return heldFrom != NONE && (levels.mayBeCallers(held) || levels.isOverdue(heldFrom - lastStop));
  }

  /// Ends any speech, as the audio has ended at this position.
  void stop(long position) {
    gate.stop(position);
    judgeHeld(position);
    settled = position;
  }

  /// Takes held speech for the caller's if it may be, and ends it.
  void judgeHeld(long position) {
    boolean callers = awaitsPause();
    long from = heldFrom;
    heldFrom = NONE;
    if (callers) {
      gate.reset();
      candidateFrom = NONE;
      levels.caller.restartFrom(held);
      levels.background.clear();
      voiced = 0;
      lastStop = heldTo;
      listener.unmuteFrom(from - MARGIN_SAMPLES);
      listener.speechStarted(from, position);
      listener.speechStopped(heldTo, position);
    }
  }

  /// Ends any speech without saying so, as the audio is cut at this position.
  void reset(long position) {
    gate.reset();
    if (speaking) {
      endUtterance(position);
    }
    candidateFrom = NONE;
    heldFrom = NONE;
    lastStop = position;
    settled = position;
  }

  private void startIfCallers() {
    float syllable = Math.max(recent.syllable(0), recent.syllable(1));
    long began = Math.min(heldFrom, candidateFrom);
    if (!levels.starts(syllable, scoredSamples - (end - began))) {
      return;
    }
    long sample;
    if (heldFrom != NONE && !levels.standsOut(syllable) && isHeldSameVoice()) {
      sample = began;
      levels.background.clear();
    } else if (levels.background.windows() > 0) {
      sample = firstAboveBackground();
    } else {
      sample = softStart(syllable);
    }
    sample = Math.max(sample, lastStop);
    speaking = true;
    heldFrom = NONE;
    lastAudible = end;
    lastClear = end;
    utterance.clear();
    fading.clear();
    listener.unmuteFrom(sample - MARGIN_SAMPLES);
    listener.speechStarted(sample, end);
  }

  /// Whether the held speech was only the quiet beginning of what is now heard.
  private boolean isHeldSameVoice() {
    boolean present = levels.background.isPresent();
    return levels.caller.isKnown()
        ? held.level() >= levels.caller.level() - 16 && end - heldFrom < SHORT_HOLD_SAMPLES
        : !present || recent.syllable(0) < levels.background.peak() + 3;
  }

  private long firstAboveBackground() {
    int age = (int) Math.min(RecentWindows.COUNT, (end - candidateFrom) / WINDOW_SAMPLES) - 1;
    while (age > 0 && !levels.isAboveBackground(recent.level(age))) {
      age--;
    }
    return end - (age + 1L) * WINDOW_SAMPLES;
  }

  /// Dates a start back through a breath or an "h" that rose out of the quiet, which the model does
  /// not take for speech. Steady noise did not rise, so it is left out.
  private long softStart(float syllable) {
    int first = (int) ((end - candidateFrom) / WINDOW_SAMPLES);
    if (first + SOFT_START_WINDOWS >= RecentWindows.COUNT) {
      return candidateFrom;
    }
    float least =
        Math.max(syllable - SOFT_START_BELOW_VOICE, recent.quietest() + SOFT_START_ABOVE_QUIET);
    int windows = 0;
    while (windows < SOFT_START_WINDOWS && recent.level(first + windows) >= least) {
      windows++;
    }
    return candidateFrom - (windows < 2 ? 0 : (long) windows * WINDOW_SAMPLES);
  }

  private void followCaller(boolean speech, boolean masked) {
    if (masked) {
      return;
    }
    lastAudible = end;
    if (!speech) {
      return;
    }
    utterance.add(recent.level(0));
    if (levels.continues(recent.syllable(0), utterance)) {
      lastClear = end;
      fading.clear();
      return;
    }
    fading.add(recent.level(0));
    if (fading.windows() >= FADED_WINDOWS && levels.isFarBelow(fading, utterance)) {
      long sample = lastClear + MARGIN_SAMPLES;
      int unclaimed = (int) Math.min(RecentWindows.COUNT - 1, (end - sample) / WINDOW_SAMPLES);
      int rest = voiced & ((1 << unclaimed) - 1);
      candidateFrom = sample;
      listener.mute(sample, end);
      endUtterance(sample);
      voiced = rest;
      for (int age = unclaimed - 1; age > LEARNING_AGE; age--) {
        learnBackground(age);
      }
      listener.speechStopped(sample, end);
    }
  }

  private void endUtterance(long sample) {
    speaking = false;
    voiced = 0;
    lastStop = sample;
    levels.caller.learn(utterance);
  }

  private void followRoom() {
    learnBackground(LEARNING_AGE);
    boolean sustained = (voiced & 0b111) == 0b111;
    if (sustained && heldFrom == NONE) {
      heldFrom = Math.max(lastStop, Math.min(candidateFrom, end - SpeechGate.ONSET_SAMPLES));
      held.clear();
    }
    if (sustained) {
      held.add(recent.level(0));
      heldTo = end;
      int longest = levels.mayBeCallers(held) ? LONG_HOLD_SAMPLES : SHORT_HOLD_SAMPLES;
      heldFrom = Math.max(heldFrom, end - longest);
    } else if (end - heldTo >= WAITING_SAMPLES) {
      judgeHeld(end);
    }
  }

  private void learnBackground(int age) {
    if ((voiced >>> age & 1) == 1) {
      levels.background.heard(recent.level(age));
    } else {
      levels.background.notHeard();
    }
  }

  private void settle() {
    boolean present = levels.background.isPresent();
    long upTo = end;
    if (speaking && fading.windows() >= FADED_WINDOWS / 2 && levels.isFarBelow(fading, utterance)) {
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
        if (levels.background.isPresent()) {
          muteBetween(lastAudible + MARGIN_SAMPLES, knownAt);
        }
        settled = knownAt;
        listener.speechStopped(sample, knownAt);
      }
    }
  }
}
