package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.media.internal.text.SentenceSplitter;
import dev.antiphon.media.internal.text.SentenceSplitter.Segment;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.SynthesisSession;
import java.util.ArrayDeque;
import java.util.Deque;

/// Speaks an agent's text: splits it into sentences, and has each synthesised shortly before
/// playback needs it, so that a barge-in wastes little.
final class SynthesizedSpeech extends Speech {
  private static final int SENTENCES_AHEAD = 2;

  /// How long a full stop waits for a next character that could make it part of a word.
  private static final long FULL_STOP_WAIT_MILLIS = 250;

  private final ReplyOptions options;
  private final SentenceSplitter splitter;
  private final Deque<Segment> waiting = new ArrayDeque<>();

  /// Text with nothing to say, which goes with the next sentence.
  private final StringBuilder unspoken = new StringBuilder();

  private int submitted;
  private boolean allSubmitted;
  private long fullStopDueMillis = Step.NO_DEADLINE;

  /// @param language ISO 639-1, or empty if it is not known
  SynthesizedSpeech(
      Step step,
      Attempts attempts,
      Playhead playhead,
      CallEvent.Part part,
      ReplyOptions options,
      String language) {
    super(step, attempts, playhead, part, options.format());
    this.options = options;
    splitter = new SentenceSplitter(SynthesisSession.MAX_SENTENCE_CHARS, true, language);
  }

  @Override
  Stage stage() {
    return Stage.SYNTHESIS;
  }

  @Override
  boolean isCaptioned() {
    return true;
  }

  @Override
  boolean hasStarted() {
    return submitted > 0;
  }

  @Override
  boolean awaitsAudio() {
    return isTextEnded() || reply().sentencesSent() < submitted;
  }

  @Override
  void add(String text) {
    splitter.add(text, this::queue);
    fullStopDueMillis =
        text.endsWith(".") ? step.millis() + FULL_STOP_WAIT_MILLIS : Step.NO_DEADLINE;
  }

  @Override
  void flush() {
    splitter.flush(this::queue);
  }

  @Override
  void endText(boolean whole) {
    super.endText(whole);
    if (whole) {
      flush();
      reply().completeText(unspoken.toString());
    }
    fullStopDueMillis = Step.NO_DEADLINE;
    submit();
  }

  private void queue(Segment segment) {
    unspoken.append(segment.written());
    if (!segment.spoken().isEmpty()) {
      String written = unspoken.toString();
      unspoken.setLength(0);
      reply().addSentence(written);
      waiting.add(new Segment(written, segment.spoken()));
    }
  }

  @Override
  void advance() {
    if (step.isDue(fullStopDueMillis)) {
      fullStopDueMillis = Step.NO_DEADLINE;
      splitter.stall(this::queue);
    }
    submit();
  }

  private void submit() {
    if (failure() != null) {
      return;
    }
    while (!waiting.isEmpty() && submitted < reply().sentencesBegun() + SENTENCES_AHEAD) {
      if (submitted++ == 0) {
        attempt = attempts.start(Stage.SYNTHESIS, this::accept);
        step.run(
            new Effect.StartSynthesis(attempt, part.itemId(), options.voice(), options.speed()));
      }
      Segment sentence = waiting.remove();
      String spoken = sentence.spoken();
      step.run(new Effect.Synthesize(attempt, sentence.written(), spoken));
      step.observe(new Observation.Synthesized(spoken.codePointCount(0, spoken.length())));
    }
    if (isTextEnded() && waiting.isEmpty() && hasStarted() && !allSubmitted) {
      allSubmitted = true;
      step.run(new Effect.EndText(attempt));
    }
  }

  @Override
  void accept(Input.OfAttempt news) {
    super.accept(news);
    if (news instanceof Input.Failed failed) {
      fail(failed.failure());
    } else if (news instanceof Input.AllSent
        && (!allSubmitted || reply().sentencesSent() < submitted)) {
      fail(Failure.of(Failure.Kind.OTHER, "", "The synthesiser ended its output early", false));
    }
  }

  /// A whole message ends with the text that had nothing to say, which no caption has carried.
  @Override
  Item.Message conclude() {
    Item.Message item = super.conclude();
    if (item.status() == Item.Status.COMPLETED && !unspoken.isEmpty()) {
      step.send(new CallEvent.MessageDelta(part, unspoken.toString()));
    }
    return item;
  }
}
