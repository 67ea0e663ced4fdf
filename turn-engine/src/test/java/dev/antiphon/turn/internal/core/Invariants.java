package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.InterruptionClassifier.Verdict;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnSnapshot;
import dev.antiphon.turn.internal.language.NoiseText;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/// What must hold in every conversation. It knows only the core's events, questions and decisions.
final class Invariants {
  /// Longer than the longest chain of deadlines: a held input, then finals that time out in turn.
  private static final long LONGEST_AFTERMATH_MILLIS = 300_000;

  private static final Set<String> CUTS_IN_SPEECH =
      Set.of("unbroken_sound", "noise", "audio_gap", "long_input");

  /// An input that is neither committed nor discarded.
  private static final class Seen {
    int openedStep;
    int changedStep;
    boolean overlap;
    boolean everHadWords;
    boolean mayMeanStop;
    boolean requested;
    boolean failed;
    String text = "";
    String finalText;
    boolean ruledDroppable;

    /// Its first text was long, and so may be taken for noise until the sound's length is known.
    boolean inDoubt;
  }

  private record Asked(int step, boolean stable) {}

  private final BuiltInPolicy policy;
  private final ResponseInvariants responses;
  private final TreeMap<Long, Seen> inputs = new TreeMap<>();
  private final Map<Long, Asked> asked = new HashMap<>();
  private TurnEvent event;
  private Seen open;
  private long lastOpened;
  private long lastCommitted;
  private boolean speechActive;
  private boolean atOnset;
  private int step;
  private long now;

  Invariants(Tuning tuning, BuiltInPolicy policy) {
    this.policy = policy;
    responses = new ResponseInvariants(tuning);
  }

  static void check(boolean holds, String violation) {
    if (!holds) {
      throw new AssertionError(violation);
    }
  }

  void event(TurnEvent next, long nowMillis) {
    event = next;
    now = nowMillis;
    responses.event(next, ++step);
    atOnset = !speechActive && next instanceof TurnEvent.SpeechStarted;
    switch (next) {
      case TurnEvent.SpeechStarted _ -> speechActive = true;
      case TurnEvent.SpeechStopped _ -> speechActive = false;
      case TurnEvent.Transcript it when open != null -> revise(open, it.text());
      case TurnEvent.FinalTranscript(long id, String text) when awaitsFinal(id) -> {
        revise(inputs.get(id), text);
        inputs.get(id).finalText = text;
      }
      case TurnEvent.TranscriptFailed(long id) when awaitsFinal(id) -> inputs.get(id).failed = true;
      case TurnEvent.InputsWithdrawn _ -> {
        inputs.clear();
        open = null;
        speechActive = false;
      }
      default -> {}
    }
  }

  private boolean awaitsFinal(long id) {
    Seen input = inputs.get(id);
    return input != null && input.requested && input.finalText == null && !input.failed;
  }

  private void revise(Seen input, String text) {
    if (!text.replace(".", "").equals(input.text.replace(".", ""))) {
      input.changedStep = step;
      input.ruledDroppable = false;
    }
    input.inDoubt = (input.text.isEmpty() || input.inDoubt) && NoiseText.isTooLongFor(text, 1);
    input.text = text;
    input.everHadWords |= !text.isEmpty();
    input.mayMeanStop |= text.contains("stop");
  }

  void question(ClassifierQuery question) {
    check(!question.text().isBlank(), "a classifier is asked about no text");
    var before = asked.put(question.token(), new Asked(step, question.state().isStable()));
    check(before == null, "a token is used twice");
    if (question.kind() == ClassifierQuery.Kind.END_OF_TURN) {
      check(open != null && !open.overlap, "an overlap is judged for its end of turn");
      return;
    }
    int frozenAt = 0;
    for (Seen input : inputs.values()) {
      frozenAt = Math.max(frozenAt, input.overlap ? input.openedStep : step);
    }
    responses.checkHeard(question.assistantText(), frozenAt);
  }

  void decision(TurnDecision decision) {
    String code = decision.reason().code();
    switch (decision) {
      case TurnDecision.OpenInput(long id, _) -> open(id, code);
      case TurnDecision.RequestFinal(long id, _) -> {
        check(open != null && id == lastOpened, "a final is requested twice, or for no input");
        boolean beforeTheSpeech = !speechActive || (atOnset && code.equals("echo"));
        check(beforeTheSpeech || CUTS_IN_SPEECH.contains(code), "the user is cut off");
        speechActive &= !code.equals("noise");
        open.requested = true;
        open = null;
      }
      case TurnDecision.Commit it -> commit(it);
      case TurnDecision.Discard(long id, _) -> discard(id, code);
      case TurnDecision.EndOfTurnObserved(long id, _) -> observed(id);
      case TurnDecision.InterruptionObserved(long id, _) -> observed(id);
      case TurnDecision.Yield _ ->
          check(
              inputs.values().stream().anyMatch(it -> it.everHadWords),
              "a sound with no text stops a response");
      case TurnDecision.Respond _ ->
          check(
              inputs.values().stream()
                  .noneMatch(it -> isRequest(it.text) && !it.failed && !it.inDoubt),
              "a response starts over the user's request");
      case TurnDecision.CapabilityFailure _ when code.equals("final_timeout") ->
          inputs.keySet().stream()
              .filter(this::awaitsFinal)
              .findFirst()
              .ifPresent(id -> inputs.get(id).failed = true);
      default -> {}
    }
    responses.decision(decision);
  }

  private void open(long id, String code) {
    check(open == null && id == ++lastOpened, "inputs are not opened one at a time, in order");
    open = new Seen();
    open.openedStep = step;
    open.overlap = responses.isAudible();
    inputs.put(id, open);
    if (code.equals("text")) {
      revise(open, ((TurnEvent.Transcript) event).text());
    }
  }

  private void observed(long id) {
    check(
        event instanceof ClassifierAnswer && !(event instanceof ClassifierAnswer.Failed),
        "a result is invented");
    Asked question = asked.remove(((ClassifierAnswer) event).token());
    Seen input = inputs.get(id);
    check(question != null && input != null, "a result counts twice, or for no input");
    check(question.step() >= input.changedStep, "a result about older text counts");
    if (event instanceof ClassifierAnswer.Interruption(_, Verdict verdict)) {
      boolean sure = verdict.confidence() >= 0.8;
      input.ruledDroppable =
          switch (verdict.label()) {
            case STOP -> sure;
            case IGNORE -> sure && policy == BuiltInPolicy.HOLD;
            case BACKCHANNEL -> verdict.confidence() >= 0.95 && question.stable();
            default -> false;
          };
      input.mayMeanStop |= sure && verdict.label() == InterruptionClassifier.Label.STOP;
    }
  }

  /// Whether it holds a request, and no echo that the request could be taken for a part of.
  private static boolean isRequest(String text) {
    return text.contains("order") && !text.contains("Ferry");
  }

  private void commit(TurnDecision.Commit commit) {
    Seen input = inputs.remove(commit.inputId());
    check(input != null, "an input is committed twice, or after it was dropped");
    check(input.finalText != null, "an input is committed with no final");
    check(
        commit.text().equals(input.finalText) || input.finalText.contains("Ferry"),
        "the committed text is not the final");
    check(!commit.text().isBlank(), "nothing is committed");
    check(inputs.headMap(commit.inputId()).isEmpty(), "a commit overtakes an earlier input");
    long continued = commit.continuedInputId();
    check(continued == 0 || continued == lastCommitted, "a commit continues the wrong input");
    lastCommitted = commit.inputId();
  }

  private void discard(long id, String code) {
    Seen input = inputs.remove(id);
    check(input != null, "an input is discarded twice, or after its commit");
    check(input.failed || input.finalText != null, "an input is discarded before its final");
    // A lost event of the detector's can leave two sounds' words with one short sound.
    boolean noise =
        code.equals("no_text")
            && input.finalText != null
            && NoiseText.isTooLongFor(input.finalText, 1);
    check(
        input.failed || !isRequest(input.finalText) || input.ruledDroppable || noise,
        "a request is lost");
    if (input.mayMeanStop) {
      responses.userMayWantSilence(code.equals("stop"));
    }
  }

  void stepIsOver(long deadline, TurnSnapshot snapshot) {
    check(deadline > now, "a deadline is in the past");
    check(snapshot.inputId() == (open == null ? 0 : lastOpened), "the snapshot's input is wrong");
    if (event instanceof TurnEvent.Transcript it && isRequest(it.text())) {
      check(inputs.values().stream().anyMatch(seen -> seen.text.equals(it.text())), "text is lost");
    }
    check(inputs.isEmpty() || deadline != TurnManager.NO_DEADLINE, "an input waits for ever");
    responses.stepIsOver(snapshot);
  }

  void callIsOver(long aftermathMillis) {
    check(inputs.isEmpty(), "an input is never settled");
    check(aftermathMillis < LONGEST_AFTERMATH_MILLIS, "a wait is far too long");
    responses.callIsOver();
  }
}
