package dev.antiphon.turn;

import dev.antiphon.turn.TurnDecision.Reason;
import dev.antiphon.turn.TurnSnapshot.Floor;
import dev.antiphon.turn.internal.language.NoiseText;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/// Silence ends a turn, and speech interrupts.
///
/// It needs no timer: the detector measures the silence in samples, and the call answers every
/// request for a final transcript within a deadline.
final class PlainTurnManager implements TurnManager {
  private static final int SAMPLES_PER_MILLI = 16;
  private static final Reason SPEECH = Reason.of("speech");
  private static final Reason SILENCE = Reason.of("silence");
  private static final Reason NO_TEXT = Reason.of("no_text");
  private static final Reason RECOGNITION_FAILED = Reason.of("recognition_failed");

  private final TurnContext context;

  /// The length of each such input's sound in milliseconds, by its id.
  private final Map<Long, Long> awaitingFinal = new HashMap<>();

  private long onsetSample;
  private long lastInputId;
  private long openInputId;
  private long responseId;
  private long yieldingId;
  private boolean responseAudible;

  /// Whether a committed turn still lacks an answer that the user has begun to hear.
  private boolean answerOwed;

  /// Whether an answer has been asked for, and waits behind the response that is under way.
  private boolean answerQueued;

  PlainTurnManager(TurnContext context) {
    this.context = context;
  }

  @Override
  public void send(TurnEvent event, long nowMillis, Consumer<TurnDecision> out) {
    switch (event) {
      case TurnEvent.SpeechStarted started -> open(started.sample(), out);
      case TurnEvent.SpeechStopped stopped -> requestFinal(stopped.sample(), out);
      case TurnEvent.FinalTranscript(long id, String text) -> resolve(id, text, NO_TEXT, out);
      case TurnEvent.TranscriptFailed(long id) -> resolve(id, "", RECOGNITION_FAILED, out);
      case TurnEvent.InputsWithdrawn _ -> {
        openInputId = 0;
        awaitingFinal.clear();
        answerOwed = false;
      }
      case TurnEvent.ResponseStarted(long id) -> {
        responseId = id;
        responseAudible = false;
        answerQueued = false;
      }
      case TurnEvent.PlaybackProgress progress ->
          responseAudible |= progress.responseId() == responseId;
      case TurnEvent.ResponseEnded(long id) -> closeResponse(id);
      case TurnEvent.ResponseYielded(long id) -> closeResponse(id);
      default -> {}
    }
  }

  private void open(long sample, Consumer<TurnDecision> out) {
    if (openInputId != 0) {
      return;
    }
    openInputId = ++lastInputId;
    onsetSample = sample;
    out.accept(new TurnDecision.OpenInput(openInputId, SPEECH));
    if (responseId != 0 && responseId != yieldingId && context.interruptsResponses()) {
      yieldingId = responseId;
      // A cough before the first audio must not leave the question unanswered.
      answerOwed |= (!responseAudible || answerQueued) && context.createsResponses();
      out.accept(new TurnDecision.Yield(responseId, SPEECH));
    }
  }

  private void requestFinal(long sample, Consumer<TurnDecision> out) {
    if (openInputId != 0) {
      awaitingFinal.put(openInputId, (sample - onsetSample) / SAMPLES_PER_MILLI);
      out.accept(new TurnDecision.RequestFinal(openInputId, SILENCE));
      openInputId = 0;
    }
  }

  private void resolve(long inputId, String reported, Reason ifEmpty, Consumer<TurnDecision> out) {
    Long soundMillis = awaitingFinal.remove(inputId);
    if (soundMillis == null) {
      return;
    }
    String text = NoiseText.withoutLabels(reported);
    if (!NoiseText.hasWords(text) || NoiseText.isTooLongFor(text, soundMillis)) {
      out.accept(new TurnDecision.Discard(inputId, ifEmpty));
    } else {
      out.accept(new TurnDecision.Commit(inputId, text, 0, SILENCE));
      answerOwed = context.createsResponses();
    }
    // If the user has gone on speaking, one answer follows all of it.
    if (answerOwed && openInputId == 0 && awaitingFinal.isEmpty()) {
      answerOwed = false;
      answerQueued = true;
      out.accept(new TurnDecision.Respond(SILENCE));
    }
  }

  private void closeResponse(long id) {
    if (id == responseId) {
      responseId = 0;
    }
  }

  @Override
  public TurnSnapshot snapshot() {
    boolean awaiting = !awaitingFinal.isEmpty();
    Floor floor = responseId != 0 || (awaiting && openInputId == 0) ? Floor.ASSISTANT : Floor.USER;
    return new TurnSnapshot(floor, openInputId, 0, responseId, awaiting);
  }
}
