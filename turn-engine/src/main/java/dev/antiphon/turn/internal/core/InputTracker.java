package dev.antiphon.turn.internal.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnPolicy.Admission;
import dev.antiphon.turn.internal.language.NoiseText;
import dev.antiphon.turn.internal.language.PhraseRules;
import org.jspecify.annotations.Nullable;

/// Opens a [UserInput] for new speech or text, updates it, and closes it.
final class InputTracker {
  /// How long after playback its echo can still begin, as sound and as text.
  private static final long ECHO_SOUND_MILLIS = 400;

  private static final long ECHO_TEXT_MILLIS = 1_200;

  /// People say "stop" twice. The second must not become a request.
  private static final long REPEATED_STOP_MILLIS = 2_000;

  /// An input with this much audio is closed at its next pause, so the recogniser's load is
  /// bounded.
  private static final long LONG_INPUT_MILLIS = 60_000;

  /// The detector cuts any sound at two minutes, so a longer one has lost its stop event.
  private static final long LONGEST_SOUND_MILLIS = 125_000;

  /// With this many inputs uncommitted, the open one stays open and collects whatever follows.
  private static final int MAX_INPUTS = 64;

  private final TurnState state;
  private final EndOfTurnRules endOfTurnRules;
  private final ClassifierQuery.Dispatcher dispatcher;
  private long lastId;

  /// The latest final transcript that was more than a backchannel or a stop.
  private String lastSaid = "";

  /// Whether speech has stopped outside any input. Its words may come with the next one's.
  private boolean missedOnset;

  InputTracker(
      TurnState state, EndOfTurnRules endOfTurnRules, ClassifierQuery.Dispatcher dispatcher) {
    this.state = state;
    this.endOfTurnRules = endOfTurnRules;
    this.dispatcher = dispatcher;
  }

  void speechStarted(TurnEvent.SpeechStarted event) {
    UserInput input = state.open();
    if (input != null && input.voice.isActive()) {
      return;
    }
    if (input == null || closeAtPause(input, event)) {
      input = open(ReasonCode.SPEECH, state.now() - event.agoMillis() - ECHO_SOUND_MILLIS);
    }
    input.isBackground = false;
    input.voice.start(event, state.now());
    input.transcript.speechStarted(state.streams());
    if (input.overlap != null) {
      input.classification.clear(); // A verdict rests on the sound as well as the text.
    }
  }

  /// Closes the input if the pause before `next` ended it. No timer sees that pause when audio
  /// arrives faster than it plays.
  private boolean closeAtPause(UserInput input, TurnEvent.SpeechStarted next) {
    if (input.transcript.isEcho() && input.voice.hasStopped()) {
      // Left open, a few words of the user's after a long echo would be taken for more echo.
      return close(input, ReasonCode.ECHO.because("up to a pause"));
    }
    long gap = input.voice.gapBefore(next);
    if (gap > 0 && gap - input.voice.detectorMillis() >= endOfTurnRules.longestWaitMillis(input)) {
      input.voice.missOnset(); // The recogniser lags such audio, and may find speech in the gap.
      return close(input, ReasonCode.AUDIO_GAP.because(gap + " ms of silence"));
    }
    long span = input.voice.spanMillis();
    return span >= LONG_INPUT_MILLIS
        && close(input, ReasonCode.LONG_INPUT.because(span + " ms of audio"));
  }

  void speechStopped(TurnEvent.SpeechStopped event) {
    UserInput input = state.open();
    if (input != null && !input.voice.hasStopped()) {
      input.voice.stop(event, state.now());
      if (state.streams() && !input.transcript.tooLong.isEmpty()) {
        revise(input, input.transcript.tooLong); // Only now is the sound's length known.
      }
      input.transcript.speechStopped(state.now());
    } else if (input != null) {
      input.voice.missOnset();
    } else {
      missedOnset = true;
    }
  }

  void transcript(String text, boolean endpoint) {
    UserInput input = state.open();
    if (input == null) {
      if (!NoiseText.hasWords(NoiseText.withoutLabels(text))) {
        return;
      }
      input = open(ReasonCode.TEXT, state.now() - ECHO_TEXT_MILLIS);
    }
    if (revise(input, text)) {
      input.classification.clear();
    }
    input.transcript.noteEndpoint(endpoint, input.voice.isActive());
  }

  private boolean revise(UserInput input, String reported) {
    String text = withoutNoise(input, reported);
    String played = state.responses.echoSource(text, input.echoFromMillis);
    boolean echoing = input.overlap != null && input.overlap.response.echoes;
    boolean changed =
        input.transcript.revise(text, played, echoing, state.language, conversation(), state.now());
    if (input.overlap != null && input.transcript.isEcho()) {
      input.overlap.response.echoes = true;
    }
    return changed;
  }

  /// The latest words of each side.
  private String conversation() {
    TrackedResponse reply = state.responses.newest(response -> !response.begun().isEmpty());
    return reply == null ? lastSaid : TextOps.join(lastSaid, reply.begun());
  }

  /// Text that grows from earlier words is speech, even if the detector missed most of it.
  private String withoutNoise(UserInput input, String reported) {
    String text = NoiseText.withoutLabels(reported);
    boolean growing = input.transcript.hasWords();
    boolean noise = !growing && NoiseText.isTooLongFor(text, input.voice.soundMillis(state.now()));
    input.transcript.tooLong = noise ? text : "";
    return noise ? "" : text;
  }

  void finalTranscript(long inputId, String text) {
    UserInput input = awaiting(inputId);
    if (input == null) {
      return;
    }
    String before = input.transcript.text();
    revise(input, text);
    boolean nothingNew = TextOps.sameWords(before, input.transcript.text());
    input.transcript.markFinal();
    input.finalMillis = state.now();
    if (input.transcript.hasWords() && input.transcript.match() == PhraseRules.Match.NONE) {
      lastSaid = input.transcript.withoutEcho();
    }
    if (!nothingNew && !staysAdmitted(input)) {
      input.classification.clear();
    }
    if (ReasonCode.of(requireNonNull(input.closeReason)) == ReasonCode.UNBROKEN_SOUND) {
      classifyRestOfSound(input, nothingNew);
    }
  }

  /// A request stays admitted when the final transcript only rewords it, with no second query.
  private static boolean staysAdmitted(UserInput input) {
    Classification.Ruling ruling = input.classification.ruling;
    return ruling != null
        && ruling.admits(Admission.NOW)
        && input.transcript.match() == PhraseRules.Match.NONE;
  }

  /// If the recogniser found no words in a long sound, the rest of it is not waited for. A batch
  /// recogniser would say nothing more until the sound ended, so it goes on being asked.
  private void classifyRestOfSound(UserInput sample, boolean wordless) {
    UserInput rest = state.open();
    if (rest == null
        || rest.id != sample.id + 1
        || !rest.voice.isCarriedOver()
        || rest.transcript.hasWords()) {
      return;
    }
    rest.isBackground = wordless && !state.streams();
    long length = state.now() - rest.voice.soundBeganMillis();
    if (wordless && (state.streams() || length >= LONGEST_SOUND_MILLIS)) {
      requestFinal(rest, ReasonCode.NOISE.because("no words in the sound before it"));
    }
  }

  void transcriptFailed(long inputId) {
    UserInput input = awaiting(inputId);
    if (input != null) {
      input.failureReason = ReasonCode.RECOGNITION_FAILED.because("no final transcript");
    }
  }

  private @Nullable UserInput awaiting(long inputId) {
    for (UserInput input : state.inputs) {
      if (input.id == inputId && input.awaitsFinal()) {
        return input;
      }
    }
    return null;
  }

  void withdrawAll() {
    state.inputs.forEach(input -> input.classification.clear());
    state.inputs.clear();
    state.turn.clearResponseDue();
    state.turn.close();
  }

  private UserInput open(ReasonCode code, long echoFromMillis) {
    long now = state.now();
    boolean answerComing =
        !state.inputs.isEmpty()
            || state.turn.respondReason != null
            || state.turn.awaitsResponse()
            || state.responses.live() != null;
    if (!answerComing) {
      state.turn.close();
    }
    TrackedResponse stopped = state.responses.newest(TrackedResponse::wasYielded);
    var input = new UserInput(++lastId, now, echoFromMillis, dispatcher);
    input.overlap = state.responses.overlap();
    input.hasSomethingToStop =
        answerComing || (stopped != null && now - stopped.yieldedMillis < REPEATED_STOP_MILLIS);
    if (missedOnset) {
      input.voice.missOnset();
      missedOnset = false;
    }
    state.inputs.add(input);
    String over = input.overlap == null ? "" : "over response " + input.overlap.response.id;
    state.decide(new TurnDecision.OpenInput(input.id, code.because(over)));
    return input;
  }

  /// Requests the open input's final transcript, and returns false if too many inputs are waiting.
  /// Speech that is still going on becomes the next input.
  boolean close(UserInput input, Reason reason) {
    if (state.inputs.size() >= MAX_INPUTS) {
      return false;
    }
    boolean speaking = input.voice.isActive();
    requestFinal(input, reason);
    if (speaking) {
      UserInput rest = open(ReasonCode.SPEECH, state.now() - ECHO_SOUND_MILLIS);
      rest.voice.carryOver(input.voice);
      rest.isBackground = input.isBackground;
      rest.transcript.speechStarted(state.streams());
    }
    return true;
  }

  private void requestFinal(UserInput input, Reason reason) {
    if (input.voice.isActive()) {
      input.voice.cut(state.now());
    }
    if (input.classification.inFlight != null) {
      input.classification.clear();
    }
    input.closeReason = reason;
    state.decide(new TurnDecision.RequestFinal(input.id, reason));
  }
}
