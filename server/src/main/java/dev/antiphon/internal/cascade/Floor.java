package dev.antiphon.internal.cascade;

import static java.util.Objects.requireNonNull;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.internal.hearing.Ear;
import dev.antiphon.internal.hearing.SpeechListener;
import dev.antiphon.internal.hearing.Take;
import dev.antiphon.internal.hearing.Tape;
import dev.antiphon.internal.hearing.Transcriber;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.StreamException;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;
import dev.antiphon.turn.TurnSnapshot;
import dev.antiphon.turn.internal.core.ReasonCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/// Runs the call's turn manager: tells it what happens, and carries out what it decides.
///
/// Events are queued and handed over one at a time, so neither the manager nor the [Responder] is
/// ever re-entered. In push-to-talk there is no manager, and the client divides the turns.
final class Floor implements SpeechListener, AutoCloseable {
  /// Speech whose audio stops coming for this long is over: a muted client sends no silence.
  private static final long AUDIO_STALL_MILLIS = 2_000;

  /// Speech for which the manager opens no input is forgotten after this long.
  private static final long UNCLAIMED_SPEECH_MILLIS = 30_000;

  /// Speech that outlasts a response by this much is neither its echo nor a backchannel.
  private static final long OVERLAP_TAIL_MILLIS = 1_000;

  private static final long NO_ONSET = -1;

  private final CallContext call;
  private final CascadeStages stages;
  private final Responder responder;
  private final Transcriber transcriber;
  private final Inputs inputs;
  private final IdleTimer idle;
  private final LatencyWatch latency;
  private final Deque<TurnEvent> events = new ArrayDeque<>();
  private final List<TurnDecision> decisions = new ArrayList<>();
  private final AtomicBoolean tickWanted = new AtomicBoolean();
  private @Nullable TurnDetection detection;
  private @Nullable TurnManager manager;
  private @Nullable TurnSnapshot shown;
  private TurnEvent.@Nullable SpeechStarted speech;
  private @Nullable Take revisedTake;
  private long unclaimedDueMillis = Pipeline.NO_DEADLINE;
  private long overlapDueMillis = Pipeline.NO_DEADLINE;
  private long lastTickMillis = -1;
  private boolean answerWanted;
  private boolean turnEnded;
  private boolean awaitingBatchText;
  private long onsetFrom = NO_ONSET;
  private int changes;

  Floor(
      CallContext call,
      CascadeStages stages,
      Tape tape,
      Responder responder,
      LatencyWatch latency) {
    this.call = call;
    this.stages = stages;
    this.responder = responder;
    this.latency = latency;
    transcriber =
        new Transcriber(call, tape, stages.recognizer(), stages.stallTimeout(), this::revised);
    inputs = new Inputs(call, transcriber, this::tell);
    idle = new IdleTimer(call, tape, responder);
  }

  void configure(CallOptions options, long position) {
    Recognizer recognizer = stages.recognizer();
    boolean streamed = transcriber.streams();
    transcriber.useRecognizer(
        options.language().isEmpty() ? recognizer : recognizer.withLanguage(options.language()));
    TurnDetection changed = options.turnDetection();
    // A manager is told once whether text streams, and that may depend on the language.
    if (Objects.equals(changed, detection)
        && (changed == null || streamed == transcriber.streams())) {
      return;
    }
    if (changed == null || detection == null) {
      audioCut(position);
    }
    boolean answerOwed = inputs.leaveManager(detection == null, changed == null);
    answerWanted |= answerOwed && changed != null && changed.createResponse();
    answerIfFree();
    detection = changed;
    idle.configure(changed);
    replaceManager(changed);
  }

  private void replaceManager(@Nullable TurnDetection changed) {
    close();
    events.clear();
    responder.pause(false);
    if (changed == null) {
      if (shown != null) { // With no manager, nothing else would end the last speaker's turn.
        show(new TurnSnapshot(TurnSnapshot.Floor.USER, 0, 0, 0, false));
      }
      return;
    }
    TurnManagerProvider provider =
        changed instanceof TurnDetection.Silence ? TurnManagerProvider.plain() : stages.turns();
    manager = provider.open(new FloorContext(call, changed, transcriber.streams(), tickWanted));
    responder.retell();
    if (speech != null) {
      tell(speech);
    }
  }

  void commitForClient(long position, @Nullable String requestId) {
    latency.speechEnded(position, position);
    inputs.commitForClient(position, detection == null, requestId);
    withdrawn(position);
  }

  void endTurn(long position, @Nullable String requestId) {
    commitForClient(position, requestId);
    turnEnded = true;
  }

  private void answerEndedTurn() {
    if (turnEnded && !isAwaitingText()) {
      turnEnded = false;
      if (!responder.isBusy() && Prompts.endsWithWords(call.conversation().afterPlayback())) {
        responder.answer();
      }
    }
  }

  void clear(long position) {
    turnEnded = false;
    withdrawn(position);
    inputs.clear();
  }

  private void withdrawn(long position) {
    audioCut(position);
    tell(new TurnEvent.InputsWithdrawn());
  }

  private void audioCut(long position) {
    speech = null;
    transcriber.audioCut(position);
  }

  void addRecording(Command.AddItem command, byte[] pcm, @Nullable String requestId) {
    inputs.addRecording(command, pcm, requestId);
  }

  @Override
  public void audioBegan(long from) {
    transcriber.audioStarted(from);
  }

  @Override
  public void speechStarted(long from, long sample, long knownAt) {
    onsetFrom = from;
    unclaimedDueMillis = Pipeline.NO_DEADLINE;
    speech = new TurnEvent.SpeechStarted(sample, millisBetween(sample, knownAt));
    responder.tellProgress();
    tell(speech);
    drain();
    takeOnset();
  }

  /// New speech joins the open take only once the manager has had its chance to end that take.
  private void takeOnset() {
    if (onsetFrom != NO_ONSET) {
      transcriber.audioStarted(onsetFrom);
      onsetFrom = NO_ONSET;
    }
  }

  @Override
  public void speechStopped(long sample, long knownAt) {
    transcriber.speechStopped(sample, knownAt);
    latency.speechEnded(sample, knownAt);
    awaitingBatchText = !transcriber.streams();
    unclaimedDueMillis = call.millis().getAsLong() + UNCLAIMED_SPEECH_MILLIS;
    speech = null;
    tell(new TurnEvent.SpeechStopped(sample, millisBetween(sample, knownAt)));
    drain();
  }

  private static int millisBetween(long from, long to) {
    return (int) ((to - from) / Tape.SAMPLES_PER_MILLI);
  }

  private void revised(Take take, String text, boolean endpoint) {
    call.emit(new CallEvent.PartialTranscript(take.itemId(), text));
    revisedTake = take;
    awaitingBatchText = false;
    responder.tellProgress();
    tell(new TurnEvent.Transcript(text, endpoint));
  }

  void tell(TurnEvent event) {
    changes++;
    if (manager != null) {
      events.add(event);
    }
  }

  /// Goes up whenever something happens that a further pass could act on.
  int changes() {
    return changes;
  }

  boolean isAwaitingText() {
    return transcriber.isAwaitingText();
  }

  /// What stands between the caller and the next reply's first audio, if one is on its way.
  LatencyWatch.@Nullable Stage waitingFor() {
    if (isAwaitingText() || (awaitingBatchText && !inputs.isEmpty())) {
      return LatencyWatch.Stage.RECOGNITION;
    }
    return inputs.isEmpty() ? responder.waitingFor() : LatencyWatch.Stage.DECISION;
  }

  long advance(long nowMillis, Ear ear) {
    drain();
    long deadline = transcriber.advance(nowMillis);
    answerEndedTurn();
    if (manager == null) {
      return deadline;
    }
    boolean due = nowMillis >= manager.deadlineMillis() && nowMillis != lastTickMillis;
    if (tickWanted.getAndSet(false) || due) {
      lastTickMillis = nowMillis;
      tell(TurnEvent.TICK);
    }
    drain();
    if (nowMillis >= unclaimedDueMillis) {
      unclaimedDueMillis = Pipeline.NO_DEADLINE;
      inputs.dropUnclaimed();
    }
    if (speech != null) {
      long left = AUDIO_STALL_MILLIS - ear.quietMillis();
      if (left <= 0) {
        ear.endSpeech();
      }
      deadline = Math.min(deadline, nowMillis + Math.max(1, left));
      deadline = overlapDueMillis > nowMillis ? Math.min(deadline, overlapDueMillis) : deadline;
    }
    boolean quiet = speech == null && inputs.isEmpty() && !isAwaitingText();
    deadline = Math.min(deadline, Math.min(unclaimedDueMillis, idle.advance(nowMillis, quiet)));
    return Math.min(deadline, Math.max(nowMillis + 1, manager.deadlineMillis()));
  }

  private void drain() {
    TurnManager current = manager;
    if (current == null) {
      return;
    }
    for (TurnEvent event = events.poll(); event != null; event = events.poll()) {
      changes++;
      if (event instanceof TurnEvent.Transcript
          && !transcriber.isOpen(requireNonNull(revisedTake))) {
        continue; // An earlier event's decision has closed that input.
      }
      long now = call.millis().getAsLong();
      current.send(event, now, decisions::add);
      decisions.forEach(decision -> carryOut(decision, now));
      decisions.clear();
      show(current.snapshot());
    }
    if (!responder.isUnderWay()) {
      inputs.releaseHeld();
    }
    answerIfFree();
    announceIfFree(call.millis().getAsLong());
  }

  private void announceIfFree(long nowMillis) {
    if (responder.isBusy()) {
      overlapDueMillis = Pipeline.NO_DEADLINE;
      return;
    }
    overlapDueMillis = Math.min(overlapDueMillis, nowMillis + OVERLAP_TAIL_MILLIS);
    inputs.announceUnlessOverlap(speech != null && nowMillis >= overlapDueMillis);
  }

  /// An answer waits for the turns that it answers.
  private void answerIfFree() {
    if (answerWanted && !inputs.holdsTurns()) {
      answerWanted = false;
      changes++;
      responder.answer();
    }
  }

  private void carryOut(TurnDecision decision, long nowMillis) {
    call.emit(new CallEvent.Decided(decision.action(), decision.reason(), nowMillis));
    switch (decision) {
      case TurnDecision.OpenInput open -> {
        takeOnset();
        inputs.open(open.inputId(), responder.isBusy());
      }
      case TurnDecision.RequestFinal request -> inputs.requestFinal(request.inputId());
      case TurnDecision.Commit commit -> inputs.commit(commit, responder.isUnderWay());
      case TurnDecision.Discard late
          when late.reason().code().equals(ReasonCode.FINAL_TIMEOUT.code()) ->
          inputs.replay(late.inputId(), this::answerReplayed);
      case TurnDecision.Discard discard -> inputs.discard(discard.inputId());
      case TurnDecision.CapabilityFailure failure -> recover(failure.reason());
      case TurnDecision.Respond _ -> {
        answerWanted = true;
        answerIfFree();
      }
      case TurnDecision.Yield stop -> {
        answerWanted = false;
        responder.interrupt(stop.responseId(), inputs::announce);
      }
      case TurnDecision.Pause pause -> responder.pause(pause.responseId(), true);
      case TurnDecision.Resume resume -> responder.pause(resume.responseId(), false);
      default -> {} // Only shown to the client.
    }
  }

  /// The client is told of a failure only if it cannot be made good.
  private void recover(TurnDecision.Reason failure) {
    String code = failure.code();
    boolean recovering =
        code.equals(ReasonCode.FINAL_TIMEOUT.code()) // Its discard follows, and becomes a replay.
            || (code.equals(ReasonCode.RECOGNITION_STALLED.code())
                && transcriber.startOver(transcriber.openTake()))
            || (code.equals(ReasonCode.RESPONSE_TIMEOUT.code()) && responder.isBusy());
    if (!recovering) {
      var cause = new StreamException(failure.evidence(), code, true, null);
      boolean hearing = code.equals(ReasonCode.RECOGNITION_STALLED.code());
      Problem.Kind kind = hearing ? Problem.Kind.RECOGNITION_FAILED : Problem.Kind.INTERNAL;
      call.emit(
          new CallEvent.Failed(
              call.report(kind, hearing ? "Speech recognition" : "Turn-taking", cause)));
    }
  }

  private void answerReplayed() {
    changes++;
    answerWanted |= detection != null && detection.createResponse();
  }

  private void show(TurnSnapshot snapshot) {
    if (shown == null || shown.state() != snapshot.state() || shown.floor() != snapshot.floor()) {
      shown = snapshot;
      call.emit(new CallEvent.FloorChanged(snapshot));
    }
  }

  @Override
  public void close() {
    TurnManager closing = manager;
    manager = null;
    if (closing != null) {
      closing.close();
    }
  }
}
