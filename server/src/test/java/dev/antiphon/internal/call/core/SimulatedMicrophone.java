package dev.antiphon.internal.call.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.internal.call.Samples;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The caller's audio, and a voice detector that is never wrong about it.
///
/// An open microphone sends audio all the time; a closed one only while the caller speaks. Audio is
/// only positions: an utterance is a range with its words spread evenly over it.
final class SimulatedMicrophone {
  /// How much speech the detector needs to be sure.
  static final long ONSET_SAMPLES = 96 * Samples.PER_MILLI;

  private static final long LONGEST_SPEECH_SAMPLES = 120 * Samples.RATE;
  private static final long NONE = Long.MAX_VALUE;

  /// Told what the detector finds.
  interface Listener {
    void speechStarted(long sample, long knownAt);

    void speechStopped(long sample, long knownAt);

    /// With no detection: the first audio since the last cut.
    void audioBegan(long from);

    /// How far a streaming recogniser may read, given how far the audio has got.
    default long published(long position) {
      return position;
    }
  }

  /// A sound, which may have no words.
  record Utterance(long from, long to, List<String> words, long samplesAWord) {
    long endOfWord(int index) {
      return from + samplesAWord * (index + 1);
    }
  }

  private final CallSimulator call;
  private final List<Utterance> utterances = new ArrayList<>();
  private final List<Runnable> awaitingAudio = new ArrayList<>();
  private @Nullable Listener listener;

  // Audio flows in real time from this position, between these times.
  private long flowPosition;
  private long flowFromMillis;
  private long flowUntilMillis;

  private long soundUntilMillis;
  private long soundMillis;

  /// The silence that ends speech, or `NONE` for no detection.
  private long gapSamples = NONE;

  /// No speech starts before this position.
  private long judged;

  private long onset = NONE;
  private boolean audioBegun;
  private long lagFromMillis = NONE;
  private long wakeMillis = VirtualClock.NEVER;

  SimulatedMicrophone(CallSimulator call) {
    this.call = call;
  }

  void open() {
    flowUntil(VirtualClock.NEVER);
  }

  /// No more audio comes, not even the rest of an utterance, until the caller next speaks.
  void mute() {
    long position = position();
    utterances.removeIf(utterance -> utterance.from() >= position);
    if (!utterances.isEmpty() && utterances.getLast().to() > position) {
      Utterance cut = utterances.removeLast();
      int said = (int) Math.min(cut.words().size(), (position - cut.from()) / cut.samplesAWord());
      utterances.add(
          new Utterance(cut.from(), position, cut.words().subList(0, said), cut.samplesAWord()));
    }
    soundUntilMillis = Math.min(soundUntilMillis, call.clock.millis());
    flowUntil(Math.min(flowUntilMillis, call.clock.millis()));
  }

  /// The detector hears nothing for so long, and then catches up.
  void lag(long millis) {
    lagFromMillis = call.clock.millis();
    call.clock.after(
        millis,
        () -> {
          lagFromMillis = NONE;
          detect();
        });
  }

  /// Speaks in real time, after anything that is still being said. Noise has no words.
  void speak(long millis, String words) {
    long end = addUtterance(millis, words);
    soundUntilMillis = call.clock.millis() + Samples.toMillis(end - position());
    flowUntil(Math.max(flowUntilMillis, soundUntilMillis));
  }

  /// Sends speech all at once, as from a file.
  void upload(long millis, String words) {
    soundUntilMillis = call.clock.millis();
    skipTo(addUtterance(millis, words));
  }

  void uploadSilence(long millis) {
    skipTo(endOfSound() + millis * Samples.PER_MILLI);
  }

  private long endOfSound() {
    return Math.max(position(), utterances.isEmpty() ? 0 : utterances.getLast().to());
  }

  private long addUtterance(long millis, String words) {
    long from = endOfSound();
    long to = from + millis * Samples.PER_MILLI;
    List<String> each = words.isEmpty() ? List.of() : List.of(words.split(" "));
    utterances.add(new Utterance(from, to, each, (to - from) / Math.max(1, each.size())));
    return to;
  }

  private void skipTo(long position) {
    flowPosition = position;
    flowFromMillis = call.clock.millis();
    flowUntilMillis = Math.max(flowUntilMillis, flowFromMillis);
    runAwaitingAudio();
    detect();
  }

  private void flowUntil(long millis) {
    flowPosition = position();
    flowFromMillis = call.clock.millis();
    flowUntilMillis = millis;
    if (isFlowing() && !awaitingAudio.isEmpty()) {
      call.clock.after(1, this::runAwaitingAudio);
    }
    detect();
  }

  private boolean isFlowing() {
    return flowUntilMillis > call.clock.millis();
  }

  /// Runs `action` as the reader next has audio.
  void onNextAudio(Runnable action) {
    awaitingAudio.add(action);
    if (isFlowing()) {
      call.clock.after(1, this::runAwaitingAudio);
    }
  }

  private void runAwaitingAudio() {
    List<Runnable> actions = List.copyOf(awaitingAudio);
    awaitingAudio.clear();
    if (!call.hasEnded()) {
      actions.forEach(Runnable::run);
    }
  }

  long position() {
    long flowed = Math.min(call.clock.millis(), flowUntilMillis) - flowFromMillis;
    return flowPosition + Math.max(0, flowed) * Samples.PER_MILLI;
  }

  Now.InputProgress progress() {
    long position = position();
    long stalledMillis = Math.max(0, call.clock.millis() - flowUntilMillis);
    return new Now.InputProgress(
        position,
        requireNonNull(listener).published(position),
        stalledMillis,
        Math.max(0, call.clock.millis() - lagFromMillis));
  }

  /// How much the caller has yet to say.
  long unsaidMillis() {
    return Samples.toMillis(endOfSound() - position());
  }

  long soundMillis() {
    if (call.options.turnDetection() == null) {
      soundMillis = Math.min(call.clock.millis(), soundUntilMillis);
    }
    return soundMillis;
  }

  List<Utterance> utterances() {
    return utterances;
  }

  /// The words that end in this range.
  String words(long from, long to) {
    var text = new StringBuilder();
    for (Utterance utterance : utterances) {
      for (int i = 0; utterance.to() > from && i < utterance.words().size(); i++) {
        long end = utterance.endOfWord(i);
        if (end > from && end <= to) {
          text.append(text.isEmpty() ? "" : " ").append(utterance.words().get(i));
        }
      }
    }
    return text.toString();
  }

  void listen(Listener driver) {
    listener = driver;
  }

  /// Has so much silence end speech or, given null, turns detection off.
  void detectWith(@Nullable Long gapMillis) {
    detect();
    gapSamples = gapMillis == null ? NONE : gapMillis * Samples.PER_MILLI;
    wake();
  }

  /// Ends the audio so far, and returns its position. Speech that goes on starts anew.
  long cut() {
    detect();
    judged = position();
    onset = NONE;
    audioBegun = false;
    wake();
    return judged;
  }

  /// Ends speech whose audio has stopped coming.
  void endSpeech() {
    if (onset != NONE) {
      stop(Math.min(endOfSpeech(), position()), position());
      wake();
    }
  }

  private void detect() {
    if (listener == null || lagFromMillis != NONE || call.hasEnded()) {
      return;
    }
    for (long at = nextFinding(); at <= position(); at = nextFinding()) {
      if (gapSamples == NONE) {
        audioBegun = true;
        listener.audioBegan(judged);
      } else if (onset == NONE) {
        onset = at - ONSET_SAMPLES;
        listener.speechStarted(onset, at);
      } else {
        stop(Math.min(endOfSpeech(), at), at);
      }
    }
    wake();
  }

  private void stop(long sample, long knownAt) {
    onset = NONE;
    judged = knownAt;
    requireNonNull(listener).speechStopped(sample, knownAt);
  }

  private void wake() {
    long at = nextFinding();
    long due = call.clock.millis() + Math.max(0, Math.ceilDiv(at - position(), Samples.PER_MILLI));
    if (at != NONE && due < wakeMillis && (due <= flowUntilMillis || at <= position())) {
      wakeMillis = due;
      call.clock.at(
          due,
          () -> {
            wakeMillis = VirtualClock.NEVER;
            detect();
          });
    }
  }

  /// The position at which the detector will next have news, as the audio stands.
  private long nextFinding() {
    if (gapSamples == NONE) {
      return audioBegun ? NONE : judged + 1;
    }
    if (onset != NONE) {
      return Math.min(endOfSpeech() + gapSamples, onset + LONGEST_SPEECH_SAMPLES);
    }
    for (Utterance utterance : utterances) {
      long sure = Math.max(judged, utterance.from()) + ONSET_SAMPLES;
      if (sure <= utterance.to()) {
        return sure;
      }
    }
    return NONE;
  }

  private long endOfSpeech() {
    long end = onset + ONSET_SAMPLES;
    for (Utterance utterance : utterances) {
      if (utterance.from() < end + gapSamples) {
        end = Math.max(end, utterance.to());
      }
    }
    return end;
  }
}
