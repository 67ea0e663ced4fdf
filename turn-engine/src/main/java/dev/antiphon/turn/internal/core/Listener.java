package dev.antiphon.turn.internal.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnPolicy.Admission;
import dev.antiphon.turn.internal.language.PhraseRules;
import org.jspecify.annotations.Nullable;

/// Keeps the input records: opens one for new speech or text, revises it, and closes it.
final class Listener {
  /// How long after playback its echo can still begin, as sound and as text.
  private static final long ECHO_SOUND_MILLIS = 400;

  private static final long ECHO_TEXT_MILLIS = 1_200;

  /// People say "stop" twice. The second must not become a request.
  private static final long REPEATED_STOP_MILLIS = 2_000;

  /// An input with this much audio is closed at its next pause, so the recogniser's load is
  /// bounded.
  private static final long LONG_INPUT_MILLIS = 60_000;

  /// A call's detector cuts any sound at two minutes, so by this time its stop has gone missing.
  private static final long LONGEST_SOUND_MILLIS = 125_000;

  /// With this many inputs uncommitted, the open one stays open and collects whatever follows.
  private static final int MAX_INPUTS = 64;

  private final Floor floor;
  private final Endings endings;
  private final Question.Asker asker;
  private long lastId;

  Listener(Floor floor, Endings endings, Question.Asker asker) {
    this.floor = floor;
    this.endings = endings;
    this.asker = asker;
  }

  void speechStarted(TurnEvent.SpeechStarted event) {
    Input input = floor.open();
    if (input != null && input.voice.isActive()) {
      return;
    }
    if (input == null || closeAtPause(input, event)) {
      input = open(Why.SPEECH, floor.now() - event.agoMillis() - ECHO_SOUND_MILLIS);
    }
    input.isBackground = false;
    input.voice.start(event, floor.now());
    input.wording.speechStarted(floor.streams());
    if (input.overlap != null) {
      input.evidence.clear(); // A verdict rests on the sound as well as the text.
    }
  }

  /// Audio can come faster than it plays, and then no timer has seen the pause.
  private boolean closeAtPause(Input input, TurnEvent.SpeechStarted next) {
    if (input.wording.isEcho() && input.voice.hasStopped()) {
      // A few words at the end of a long echo would pass for a mishearing of it.
      return close(input, Why.ECHO.because("up to a pause"));
    }
    long gap = input.voice.gapBefore(next);
    if (gap > 0 && gap - input.voice.detectorMillis() >= endings.patienceMillis(input)) {
      return close(input, Why.AUDIO_GAP.because(gap + " ms of silence"));
    }
    long span = input.voice.spanMillis();
    return span >= LONG_INPUT_MILLIS && close(input, Why.LONG_INPUT.because(span + " ms of audio"));
  }

  void speechStopped(TurnEvent.SpeechStopped event) {
    Input input = floor.open();
    if (input != null && !input.voice.hasStopped()) {
      input.voice.stop(event, floor.now());
      input.wording.speechStopped(floor.now());
    }
  }

  void transcript(String text, boolean endpoint) {
    Input input = floor.open();
    if (input == null) {
      if (!Texts.hasWords(text)) {
        return;
      }
      input = open(Why.TEXT, floor.now() - ECHO_TEXT_MILLIS);
    }
    if (revise(input, text)) {
      input.evidence.clear();
    }
    input.wording.hint(endpoint, input.voice.isActive());
  }

  private boolean revise(Input input, String text) {
    String played = floor.replies.echoSource(text, input.echoFromMillis);
    boolean changed = input.wording.revise(text, played, floor.now());
    if (input.overlap != null && input.wording.isEcho()) {
      input.overlap.reply.echoes = true;
    }
    return changed;
  }

  void finalTranscript(long inputId, String text) {
    Input input = awaiting(inputId);
    if (input == null) {
      return;
    }
    boolean nothingNew = Texts.sameWords(input.wording.text(), text);
    revise(input, text);
    input.wording.markFinal();
    input.finalMillis = floor.now();
    if (!nothingNew && !staysAdmitted(input)) {
      input.evidence.clear();
    }
    if (Why.UNBROKEN_SOUND.code().equals(requireNonNull(input.closedFor).code())) {
      weighRestOfSound(input, nothingNew);
    }
  }

  /// A request whose wording is polished is still a request, and need not wait for a model again.
  private static boolean staysAdmitted(Input input) {
    Evidence.Ruling ruling = input.evidence.ruling;
    return ruling != null
        && ruling.admits(Admission.NOW)
        && input.wording.match() == PhraseRules.Match.NONE;
  }

  /// If the recogniser found no words in a long sound, the rest of it is not waited for. A batch
  /// recogniser would say nothing more until the sound ended, so it goes on being asked.
  private void weighRestOfSound(Input sample, boolean wordless) {
    Input rest = floor.open();
    if (rest == null
        || rest.id != sample.id + 1
        || !rest.voice.isCarriedOver()
        || rest.wording.hasWords()) {
      return;
    }
    rest.isBackground = wordless && !floor.streams();
    long length = floor.now() - rest.voice.soundBeganMillis();
    if (wordless && (floor.streams() || length >= LONGEST_SOUND_MILLIS)) {
      requestFinal(rest, Why.NOISE.because("no words in the sound before it"));
    }
  }

  void transcriptFailed(long inputId) {
    Input input = awaiting(inputId);
    if (input != null) {
      input.lostFor = Why.RECOGNITION_FAILED.because("no final transcript");
    }
  }

  private @Nullable Input awaiting(long inputId) {
    for (Input input : floor.inputs) {
      if (input.id == inputId && input.awaitsFinal()) {
        return input;
      }
    }
    return null;
  }

  void withdrawAll() {
    floor.inputs.forEach(input -> input.evidence.clear());
    floor.inputs.clear();
    floor.turn.oweNothing();
    floor.turn.close();
  }

  private Input open(Why why, long echoFromMillis) {
    long now = floor.now();
    boolean answerComing =
        !floor.inputs.isEmpty()
            || floor.turn.owedFor != null
            || floor.turn.awaitsResponse()
            || floor.replies.live() != null;
    if (!answerComing) {
      floor.turn.close();
    }
    Reply stopped = floor.replies.newest(Reply::wasYielded);
    var input = new Input(++lastId, now, echoFromMillis, asker);
    input.overlap = floor.replies.overlap();
    input.hasSomethingToStop =
        answerComing || (stopped != null && now - stopped.yieldedMillis < REPEATED_STOP_MILLIS);
    floor.inputs.add(input);
    String over = input.overlap == null ? "" : "over response " + input.overlap.reply.id;
    floor.decide(new TurnDecision.OpenInput(input.id, why.because(over)));
    return input;
  }

  /// Asks for the open input's final, unless too many are waiting. Speech that is going on becomes
  /// the next input.
  boolean close(Input input, Reason reason) {
    if (floor.inputs.size() >= MAX_INPUTS) {
      return false;
    }
    boolean speaking = input.voice.isActive();
    requestFinal(input, reason);
    if (speaking) {
      Input rest = open(Why.SPEECH, floor.now() - ECHO_SOUND_MILLIS);
      rest.voice.carryOver(input.voice);
      rest.isBackground = input.isBackground;
      rest.wording.speechStarted(floor.streams());
    }
    return true;
  }

  private void requestFinal(Input input, Reason reason) {
    if (input.voice.isActive()) {
      input.voice.cut(floor.now());
    }
    if (input.evidence.pending != null) {
      input.evidence.clear();
    }
    input.closedFor = reason;
    floor.decide(new TurnDecision.RequestFinal(input.id, reason));
  }
}
