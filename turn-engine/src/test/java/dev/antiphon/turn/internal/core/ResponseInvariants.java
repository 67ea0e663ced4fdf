package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Invariants.check;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnSnapshot;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// The part of [Invariants] that concerns responses.
final class ResponseInvariants {
  private static final Pattern SENTENCE = Pattern.compile("Ferry \\d+");

  private static final class Seen {
    boolean begun;
    boolean audible;
    boolean yielded;
  }

  private final boolean creates;
  private final boolean interrupts;
  private final TreeMap<Long, Seen> live = new TreeMap<>();
  private final Map<String, Integer> heardAtStep = new HashMap<>();
  private long lastId;
  private long pausedId;
  private boolean starting;
  private boolean turnIsOpen;

  /// Whether a response must still follow, and whether one may.
  private boolean answerDue;

  private boolean answerAllowed;

  ResponseInvariants(Tuning tuning) {
    creates = tuning.is(Tunable.CREATES_RESPONSES);
    interrupts = tuning.is(Tunable.INTERRUPTS_RESPONSES);
  }

  void event(TurnEvent event, int step) {
    switch (event) {
      case TurnEvent.ResponseStarted(long id) when id > lastId -> {
        lastId = id;
        live.put(id, new Seen());
        starting = false;
        if (interrupts) {
          answerDue = false;
          answerAllowed = false;
        }
      }
      case TurnEvent.PlaybackProgress it when live.containsKey(it.responseId()) -> {
        live.get(it.responseId()).begun = true;
        sentences(it.heard()).forEach(sentence -> heardAtStep.putIfAbsent(sentence, step));
        noticeAudio();
      }
      case TurnEvent.ResponseEnded(long id) -> end(id);
      case TurnEvent.ResponseYielded(long id) -> end(id);
      case TurnEvent.InputsWithdrawn _ -> answerDue = false;
      default -> {}
    }
  }

  private void end(long id) {
    lastId = Math.max(lastId, id);
    live.headMap(id, true).clear();
  }

  private void noticeAudio() {
    for (Seen response : live.values()) {
      if (response.begun && !response.audible && !response.yielded && pausedId == 0) {
        response.audible = true;
        turnIsOpen = false;
      }
    }
  }

  private static Stream<String> sentences(String text) {
    return SENTENCE.matcher(text).results().map(match -> match.group());
  }

  boolean isAudible() {
    return live.values().stream().anyMatch(it -> it.audible && !it.yielded);
  }

  void checkHeard(String assistantText, int byStep) {
    check(
        sentences(assistantText)
            .allMatch(it -> heardAtStep.getOrDefault(it, Integer.MAX_VALUE) <= byStep),
        "a classifier is shown words that had not been played");
  }

  void decision(TurnDecision decision) {
    switch (decision) {
      case TurnDecision.Commit it -> {
        check(!interrupts || (live.isEmpty() && !starting), "a reply can play on after a commit");
        check(it.continuedInputId() == 0 || turnIsOpen, "an answered turn is continued");
        turnIsOpen = true;
        answerDue = true;
        answerAllowed = true;
      }
      case TurnDecision.Respond _ -> {
        check(creates && answerAllowed, "a turn gets a second reply, or one that is not wanted");
        check(!interrupts || (live.isEmpty() && !starting), "two replies run at once");
        starting = interrupts;
        answerDue = false;
        answerAllowed = false;
      }
      case TurnDecision.Yield(long id, _) -> {
        check(interrupts && isRunning(id), "a yield names no running response");
        live.values().forEach(it -> it.yielded = true);
        pausedId = 0;
        answerDue = true;
        answerAllowed = true;
      }
      case TurnDecision.Pause(long id, _) -> {
        check(interrupts && isRunning(id) && pausedId == 0, "a pause names no playing response");
        pausedId = id;
      }
      case TurnDecision.Resume(long id, _) -> {
        check(pausedId == id, "a response resumes that was cancelled, or never paused");
        pausedId = 0;
        noticeAudio();
      }
      case TurnDecision.CapabilityFailure(var why) when why.code().equals("yield_timeout") ->
          live.values().removeIf(it -> it.yielded);
      case TurnDecision.CapabilityFailure(var why) when why.code().equals("response_timeout") ->
          starting = false;
      default -> {}
    }
  }

  private boolean isRunning(long id) {
    return live.containsKey(id) && !live.get(id).yielded;
  }

  void userMayWantSilence(boolean certainly) {
    answerDue = false;
    answerAllowed &= !certainly;
  }

  void stepIsOver(TurnSnapshot snapshot) {
    long newest = live.isEmpty() ? 0 : live.lastKey();
    check(snapshot.responseId() == newest, "the snapshot's response is wrong");
  }

  void callIsOver() {
    check(pausedId == 0, "playback stays paused");
    check(!creates || !answerDue, "a turn is never answered");
    check(live.values().stream().noneMatch(it -> it.yielded), "a yield is awaited for ever");
  }
}
