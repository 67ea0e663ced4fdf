package dev.antiphon.turn.internal.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.TurnSnapshot;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Decides who holds the floor in one call. The same events at the same times always give the same
/// decisions.
///
/// A step has two halves. The event changes the records in [Floor]; then every rule looks at the
/// records and decides whatever is due. So no rule depends on which event came last, and one that
/// is late, repeated or out of order needs no case of its own.
public final class Coordinator {
  private final Floor floor;
  private final Inquiries inquiries;
  private final Listener listener;
  private final Endings endings;
  private final Overlaps overlaps;
  private final Recovery recovery;
  private final Settlement settlement;
  private final Pauses pauses;
  private final Responses responses;
  private int decided;

  public Coordinator(
      Tuning tuning, TurnPolicy policy, Consumer<TurnDecision> decisions, Question.Asker asker) {
    floor =
        new Floor(
            tuning,
            decision -> {
              decided++;
              decisions.accept(decision);
            });
    inquiries = new Inquiries(floor);
    endings = new Endings(floor, policy, inquiries);
    overlaps = new Overlaps(floor, policy, inquiries);
    listener = new Listener(floor, endings, asker);
    recovery = new Recovery(floor, endings);
    settlement = new Settlement(floor);
    pauses = new Pauses(floor);
    responses = new Responses(floor);
  }

  public void step(TurnEvent event, long nowMillis) {
    floor.timers.begin(nowMillis);
    note(event);
    int before;
    do { // One decision can make another due, or begin a wait.
      before = decided;
      floor.timers.begin(nowMillis);
      decide();
    } while (decided != before);
  }

  public long deadlineMillis() {
    return floor.timers.next();
  }

  public TurnSnapshot snapshot() {
    return floor.snapshot();
  }

  /// Whether any input is still to be committed or discarded.
  public boolean hasInputs() {
    return !floor.inputs.isEmpty();
  }

  private void note(TurnEvent event) {
    switch (event) {
      case TurnEvent.SpeechStarted started -> listener.speechStarted(started);
      case TurnEvent.SpeechStopped stopped -> listener.speechStopped(stopped);
      case TurnEvent.Transcript(String text, boolean hint) -> listener.transcript(text, hint);
      case TurnEvent.FinalTranscript(long id, String text) -> listener.finalTranscript(id, text);
      case TurnEvent.TranscriptFailed(long id) -> listener.transcriptFailed(id);
      case TurnEvent.InputsWithdrawn _ -> {
        listener.withdrawAll();
        pauses.withdrawn();
      }
      case TurnEvent.ResponseStarted(long id) -> responses.started(id);
      case TurnEvent.PlaybackProgress progress -> floor.replies.progress(progress);
      case TurnEvent.ResponseEnded(long id) -> responses.ended(id);
      case TurnEvent.ResponseYielded(long id) -> responses.ended(id);
      case Answer answer -> noteAnswer(answer);
      default -> {} // A tick only moves time.
    }
  }

  private void noteAnswer(Answer answer) {
    Input input = inquiries.askedAbout(answer);
    if (input == null) {
      return;
    }
    Overlap overlap = input.overlap;
    boolean stable = requireNonNull(input.evidence.pending).stable();
    switch (answer) {
      case Answer.EndOfTurn it when overlap == null -> endings.accept(input, it.result());
      case Answer.Interruption it when overlap != null ->
          overlaps.accept(input, overlap, it.verdict(), stable);
      case Answer.Failed it when overlap == null -> endings.fail(input, it.cause());
      case Answer.Failed it -> overlaps.fail(input, it.cause(), stable);
      default -> {} // It answers the other question.
    }
  }

  private void decide() {
    responses.expire();
    responses.noticeAudio();
    settlement.expireFinals();
    for (Input input : floor.inputs) {
      judge(input);
    }
    pauses.weigh();
    Input open = floor.open();
    Reason over = open == null ? null : reasonToClose(open);
    if (open != null && over != null && listener.close(open, over)) {
      pauses.weigh();
    }
    settlement.settle();
    pauses.apply();
    responses.respond();
  }

  private void judge(Input input) {
    if (!input.wording.hasWords() || input.lostFor != null) {
      return;
    }
    if (input.overlap == null) {
      endings.claimFloor(input);
    } else if (!input.awaitsFinal()) {
      overlaps.judge(input, input.overlap);
    }
  }

  private @Nullable Reason reasonToClose(Input input) {
    Reason judged = null;
    if (input.wording.hasWords()) {
      judged = input.overlap == null ? endings.reasonToClose(input) : overlaps.reasonToClose(input);
    }
    return judged != null ? judged : recovery.reasonToClose(input);
  }
}
