package dev.antiphon.internal.call.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Samples;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnSnapshot;
import dev.antiphon.turn.internal.core.ReasonCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Runs the call's turn manager: tells it what happens, and carries out what it decides.
///
/// Events are queued and handed over one at a time, so the manager is never re-entered. In
/// push-to-talk there is no manager, and the client divides the turns.
final class TurnDriver {
  /// Speech whose audio stops coming for this long is over: a muted client sends no silence.
  private static final long AUDIO_STALL_MILLIS = 2_000;

  /// Speech for which the manager opens no input is forgotten after this long.
  private static final long UNCLAIMED_SPEECH_MILLIS = 30_000;

  /// Speech that outlasts a response by this much is neither its echo nor a backchannel.
  private static final long OVERLAP_TAIL_MILLIS = 1_000;

  private static final long NO_ONSET = -1;

  private final TurnManagerFactory managers;
  private final Step step;
  private final TurnClock clock;
  private final PendingInputs inputs;
  private final Transcriber transcriber;
  private final AgentResponder responder;
  private final Responses responses;
  private final Deque<TurnEvent> events = new ArrayDeque<>();
  private final List<TurnDecision> decisions = new ArrayList<>();
  private @Nullable TurnDetection detection;
  private @Nullable TurnManager manager;
  private @Nullable TurnSnapshot reportedFloor;

  /// The speech that is going on, if any is.
  private TurnEvent.@Nullable SpeechStarted speech;

  /// The segment that the queued transcript is of.
  private @Nullable InputSegment revised;

  private long unclaimedDueMillis = Step.NO_DEADLINE;
  private long overlapDueMillis = Step.NO_DEADLINE;
  private long lastTickMillis = -1;
  private long onsetFrom = NO_ONSET;
  private String language = "";
  private boolean prepares;
  private boolean tickWanted;
  private boolean answerWanted;

  /// Whether the manager has committed a turn, and put off asking for its answer.
  private boolean respondPutOff;

  /// Whether there is a turn whose answer the manager may never ask for.
  private boolean strayTurn;

  private boolean awaitingBatchText;

  TurnDriver(
      TurnManagerFactory managers,
      Step step,
      PendingInputs inputs,
      AgentResponder responder,
      Responses responses) {
    this.managers = managers;
    this.step = step;
    this.inputs = inputs;
    this.responder = responder;
    this.responses = responses;
    clock = new TurnClock(step);
    transcriber = inputs.transcriber();
    responses.reportTo(this::responseChanged);
  }

  /// Whether the agent may be asked before a turn has ended. A manager is told when it opens.
  void allowPreparation(boolean allowed) {
    prepares = allowed;
  }

  /// @param named the caller's language, or empty if nobody has named it
  void configure(Input.Configured configured, String named) {
    if (!named.equals(language)) {
      language = named;
      tell(new TurnEvent.LanguageChosen(language));
    }
    boolean streamed = transcriber.streams();
    transcriber.configure(configured.options().language(), configured.transcriptsStream());
    TurnDetection changed = configured.options().turnDetection();
    // A manager is told once whether text streams, and that may depend on the language.
    if (Objects.equals(changed, detection)
        && (changed == null || streamed == transcriber.streams())) {
      return;
    }
    if (changed == null || detection == null) {
      audioCut(configured.position());
    }
    boolean answerOwed = inputs.leaveManager(detection == null, changed == null);
    answerWanted |= answerOwed && changed != null && changed.createResponse();
    answerIfFree();
    detection = changed;
    replaceManager(changed);
  }

  private void replaceManager(@Nullable TurnDetection changed) {
    close();
    events.clear();
    respondPutOff = false;
    responder.dropPreparation();
    responses.resume();
    if (changed != null) {
      manager = managers.open(changed, transcriber.streams(), prepares);
      if (!language.isEmpty()) {
        tell(new TurnEvent.LanguageChosen(language));
      }
      responses.reportAll();
      if (speech != null) {
        tell(speech);
      }
    }
    if (reportedFloor != null && !hasEvents()) { // Nothing else would end the last speaker's turn.
      reportFloor(new TurnSnapshot(TurnSnapshot.Floor.USER, 0, 0, 0, false));
    }
  }

  void commitForClient(long position, @Nullable String requestId) {
    inputs.commitForClient(position, detection == null, requestId);
    if (detection != null) { // A push-to-talk commit that is refused leaves the turn open.
      withdrawn(position);
    }
  }

  void clear(long position) {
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

  void speechStarted(Input.SpeechStarted started) {
    clock.catchUp();
    if (responses.isBusy()) {
      responder.announcements().noteOverlap();
    }
    onsetFrom = started.from();
    unclaimedDueMillis = Step.NO_DEADLINE;
    speech =
        new TurnEvent.SpeechStarted(started.sample(), lag(started.sample(), started.knownAt()));
    responses.reportProgress();
    tell(speech);
    sendEvents();
    takeOnset();
  }

  /// New speech joins the open segment only once the manager has had its chance to end that one.
  private void takeOnset() {
    if (onsetFrom != NO_ONSET) {
      transcriber.audioStarted(onsetFrom);
      onsetFrom = NO_ONSET;
    }
  }

  void speechStopped(Input.SpeechStopped stopped) {
    clock.catchUp();
    long began = speech == null ? stopped.sample() : speech.sample();
    transcriber.speechStopped(began, stopped.sample(), stopped.knownAt());
    awaitingBatchText = !transcriber.streams();
    unclaimedDueMillis = step.millis() + UNCLAIMED_SPEECH_MILLIS;
    speech = null;
    tell(new TurnEvent.SpeechStopped(stopped.sample(), lag(stopped.sample(), stopped.knownAt())));
    long from = transcriber.openFrom();
    // Speech over a reply is not asked whether it has ended.
    if (managers.scoresPausesFor(detection)
        && from != InputSegment.UNSET
        && !responses.isSounding()) {
      step.run(new Effect.ScorePause(stopped.sample(), from, stopped.knownAt()));
    }
  }

  void pauseScored(Input.PauseScored scored) {
    tell(new TurnEvent.PauseScored(scored.sample(), scored.probability()));
  }

  private static int lag(long sample, long knownAt) {
    return (int) Samples.toMillis(knownAt - sample);
  }

  private void textRevised(InputSegment segment, String text, boolean endpoint) {
    step.send(new CallEvent.PartialTranscript(segment.itemId(), text));
    revised = segment;
    awaitingBatchText = false;
    responses.reportProgress();
    tell(new TurnEvent.Transcript(text, endpoint));
  }

  /// A manager may take any response for the answer that it has put off, even one with a context of
  /// its own.
  private void responseChanged(TurnEvent event) {
    if (event instanceof TurnEvent.ResponseStarted && respondPutOff && !inputs.isEmpty()) {
      answerStrayTurn();
    }
    tell(event);
  }

  /// An answer that the manager means to restore, once its inputs have ended, is not given again.
  void noteAnswerWithoutManager() {
    respondPutOff |= !inputs.isEmpty();
  }

  void requestTick() {
    tickWanted = true;
  }

  private void tell(TurnEvent event) {
    if (manager != null) {
      events.add(event);
    }
  }

  boolean hasEvents() {
    return !events.isEmpty();
  }

  boolean isCallerQuiet() {
    return speech == null
        && inputs.isEmpty()
        && !inputs.holdsTurns()
        && !transcriber.isAwaitingText();
  }

  /// In push-to-talk no detector says when the caller is quiet, so all of their audio counts.
  boolean isFloorFree() {
    return isCallerQuiet() && !(manager == null && transcriber.isAudioFlowing());
  }

  boolean callerMayInterrupt() {
    return detection != null && detection.interruptResponse() && !isCallerQuiet();
  }

  /// What the caller's latest words are waiting for, or null if none are.
  LatencyTimer.@Nullable Part waitingFor() {
    if (transcriber.isAwaitingText() || (awaitingBatchText && !inputs.isEmpty())) {
      return LatencyTimer.Part.RECOGNITION;
    }
    return inputs.isEmpty() ? null : LatencyTimer.Part.DECISION;
  }

  /// A decision may ask for a transcript that is ready already, which is the next event.
  void advance() {
    do {
      sendEvents();
      transcriber.advance(this::textRevised);
      tickIfDue();
    } while (hasEvents());
    releaseHeldBack();
    if (manager == null) {
      return;
    }
    clock.wakeAt(manager.deadlineMillis());
    if (step.isDue(unclaimedDueMillis)) {
      unclaimedDueMillis = Step.NO_DEADLINE;
      inputs.dropUnclaimed();
    }
    if (speech != null) {
      long left = AUDIO_STALL_MILLIS - step.now().input().stalledMillis();
      step.wakeAt(step.millis() + left);
      if (left <= 0) {
        step.run(new Effect.EndSpeech());
      }
    }
  }

  private void tickIfDue() {
    long now = clock.millis();
    boolean due = manager != null && now >= manager.deadlineMillis() && now != lastTickMillis;
    if (tickWanted || due) {
      tickWanted = false;
      lastTickMillis = now;
      tell(TurnEvent.TICK);
    }
  }

  private void sendEvents() {
    if (manager == null || events.isEmpty()) {
      return;
    }
    for (TurnEvent event = events.poll(); event != null; event = events.poll()) {
      if (event instanceof TurnEvent.Transcript && !transcriber.isOpen(requireNonNull(revised))) {
        continue; // An earlier event's decision has closed that input.
      }
      manager.send(event, clock.millis(), decisions::add);
      decisions.forEach(this::carryOut);
      decisions.clear();
      reportFloor(manager.snapshot());
    }
    releaseHeldBack();
  }

  /// Lets through the turns, the answer and the news of speech that a response was in the way of.
  private void releaseHeldBack() {
    if (!responses.isUnderWay()) {
      inputs.releaseHeld();
    }
    answerIfFree();
    if (manager == null) {
      return;
    }
    if (responder.isBusy()) {
      overlapDueMillis = Step.NO_DEADLINE;
    } else {
      overlapDueMillis = Math.min(overlapDueMillis, step.millis() + OVERLAP_TAIL_MILLIS);
      inputs.announceUnlessOverlap(speech != null && step.isDue(overlapDueMillis));
    }
  }

  /// An answer waits for the turns that it answers. A stray turn's also waits for the manager's
  /// inputs, since the manager may ask for an answer when they end.
  private void answerIfFree() {
    strayTurn &= !areTurnsAnswered();
    if ((answerWanted || (strayTurn && inputs.isEmpty())) && !inputs.holdsTurns()) {
      answerWanted = false;
      strayTurn = false;
      responder.answer();
    }
  }

  /// A response that was waiting for the recogniser answers the turns that came meanwhile.
  private boolean areTurnsAnswered() {
    return !inputs.holdsTurns() && responder.wasLastTurnAsked();
  }

  private void report(TurnDecision decision) {
    InputSegment input =
        switch (decision) {
          case TurnDecision.OpenInput _ -> transcriber.openSegment();
          case TurnDecision.RequestFinal request -> inputs.find(request.inputId());
          case TurnDecision.Commit commit -> inputs.find(commit.inputId());
          case TurnDecision.Discard discard -> inputs.find(discard.inputId());
          default -> null;
        };
    var decided =
        new CallEvent.Decided(
            decision.action(),
            decision.reason(),
            step.millis(),
            input == null ? null : input.itemId(),
            input != null && decision instanceof TurnDecision.Discard ? input.text() : null);
    if (decision instanceof TurnDecision.Prepare || decision instanceof TurnDecision.DropPrepared) {
      step.observe(decided); // The client sees nothing of an answer that may never be given.
    } else {
      step.send(decided);
    }
  }

  private void carryOut(TurnDecision decision) {
    report(decision);
    switch (decision) {
      case TurnDecision.OpenInput open -> {
        takeOnset();
        inputs.open(open.inputId(), responder.isBusy());
      }
      case TurnDecision.RequestFinal request -> inputs.requestFinal(request.inputId(), this::tell);
      case TurnDecision.Commit commit -> {
        respondPutOff = true;
        inputs.commit(commit, responses.isUnderWay());
      }
      case TurnDecision.Discard late
          when ReasonCode.of(late.reason()) == ReasonCode.FINAL_TIMEOUT ->
          inputs.awaitLateText(late.inputId(), this::answerStrayTurn);
      case TurnDecision.Discard discard -> {
        inputs.discard(discard.inputId());
        if (ReasonCode.of(discard.reason()) == ReasonCode.STOP) {
          strayTurn = false;
          responder.dropOvertaken();
        }
      }
      case TurnDecision.CapabilityFailure failure -> recover(failure.reason());
      case TurnDecision.Respond _ -> {
        answerWanted |= !(respondPutOff && areTurnsAnswered());
        respondPutOff = false;
        answerIfFree();
        responder.releasePreparation();
      }
      case TurnDecision.Prepare early when prepares && !inputs.holdsTurns() ->
          responder.prepare(early.text());
      case TurnDecision.DropPrepared _ -> responder.dropPreparation();
      case TurnDecision.Yield stop when responder.isUninterruptible() -> {
        // The manager goes on as after any stop, and the turn that it commits is held back. If it
        // commits none, there is no answer to restore.
        respondPutOff = true;
        tell(new TurnEvent.ResponseYielded(stop.responseId()));
      }
      case TurnDecision.Yield stop -> {
        // The manager may take text that is said unasked for the answer. If that is yet to come, it
        // stays owed, and otherwise there is none to restore.
        respondPutOff = !answerWanted && responder.isOnlyAnnouncing();
        strayTurn |= responder.isOnlyAnnouncing() && responder.isAnswerOwed();
        answerWanted = false;
        responder.interrupt(stop.responseId(), inputs::announce);
        tell(new TurnEvent.ResponseYielded(stop.responseId()));
      }
      case TurnDecision.Pause pause when !responder.isUninterruptible() ->
          responses.pause(pause.responseId());
      case TurnDecision.Resume _ -> responses.resume();
      default -> {} // Only shown to the client.
    }
  }

  /// The client is told of a failure only if the call cannot recover from it.
  private void recover(TurnDecision.Reason reason) {
    ReasonCode code = ReasonCode.of(reason);
    boolean recovering =
        switch (code) {
          case FINAL_TIMEOUT ->
              true; // Its discard follows, and has the call wait for the text itself.
          case RECOGNITION_STALLED -> transcriber.restart(transcriber.openSegment());
          case RESPONSE_TIMEOUT ->
              responder.isBusy() || responder.closing().isDecided() || areTurnsAnswered();
          case null, default -> false;
        };
    if (!recovering) {
      Stage stage = code == ReasonCode.RECOGNITION_STALLED ? Stage.RECOGNITION : Stage.TURN_TAKING;
      var failure = Failure.of(Failure.Kind.OTHER, reason.code(), reason.evidence(), true);
      step.send(new CallEvent.Failed(step.report(stage, failure)));
    }
  }

  private void answerStrayTurn() {
    strayTurn |= detection != null && detection.createResponse();
  }

  private void reportFloor(TurnSnapshot snapshot) {
    if (reportedFloor == null
        || reportedFloor.state() != snapshot.state()
        || reportedFloor.floor() != snapshot.floor()) {
      reportedFloor = snapshot;
      step.send(new CallEvent.FloorChanged(snapshot));
    }
  }

  void close() {
    TurnManager closing = manager;
    manager = null;
    if (closing != null) {
      closing.close();
    }
  }
}
