package dev.antiphon.internal.call.core;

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
final class SentenceSynthesis {
  private static final int SENTENCES_AHEAD = 2;

  /// How long a full stop waits for a next character that could make it part of a word.
  private static final long FULL_STOP_WAIT_MILLIS = 250;

  private final Step step;
  private final Response response;
  private final Speech speech;
  private final SentenceSplitter splitter;
  private final Deque<Segment> waiting = new ArrayDeque<>();

  /// Text with nothing to say, which goes with the next sentence.
  private final StringBuilder unspoken = new StringBuilder();

  private long attempt = Attempts.NONE;
  private int submitted;
  private boolean textEnded;
  private boolean allSubmitted;
  private long fullStopDueMillis = Step.NO_DEADLINE;

  /// @param language ISO 639-1, or empty if it is not known
  SentenceSynthesis(Step step, Response response, String language) {
    this.step = step;
    this.response = response;
    speech = response.speak(Stage.SYNTHESIS);
    splitter = new SentenceSplitter(SynthesisSession.MAX_SENTENCE_CHARS, true, language);
  }

  void add(String text) {
    splitter.add(text, this::queue);
    fullStopDueMillis =
        text.endsWith(".") ? step.millis() + FULL_STOP_WAIT_MILLIS : Step.NO_DEADLINE;
  }

  /// No text will come for a while, so an unfinished sentence is spoken as it is.
  void flush() {
    splitter.flush(this::queue);
  }

  /// No more text will come. Unless it is `whole`, its unfinished last sentence is left unsaid.
  void endText(boolean whole) {
    textEnded = true;
    if (whole) {
      flush();
      speech.reply().completeText(unspoken.toString());
    }
    fullStopDueMillis = Step.NO_DEADLINE;
    submit();
  }

  private void queue(Segment segment) {
    unspoken.append(segment.written());
    if (!segment.spoken().isEmpty()) {
      String written = unspoken.toString();
      unspoken.setLength(0);
      speech.reply().addSentence(written);
      waiting.add(new Segment(written, segment.spoken()));
    }
  }

  void advance() {
    if (step.isDue(fullStopDueMillis)) {
      fullStopDueMillis = Step.NO_DEADLINE;
      splitter.stall(this::queue);
    }
    submit();
  }

  private void submit() {
    if (speech.failure() != null) {
      return;
    }
    while (!waiting.isEmpty() && submitted < speech.reply().sentencesBegun() + SENTENCES_AHEAD) {
      if (submitted++ == 0) {
        start();
      }
      Segment sentence = waiting.remove();
      String spoken = sentence.spoken();
      step.run(new Effect.Synthesize(attempt, sentence.written(), spoken));
      step.observe(new Observation.Synthesized(spoken.codePointCount(0, spoken.length())));
    }
    if (textEnded && waiting.isEmpty() && submitted > 0 && !allSubmitted) {
      allSubmitted = true;
      step.run(new Effect.EndText(attempt));
    }
  }

  private void start() {
    attempt = step.attempts().start(Stage.SYNTHESIS, this::accept);
    speech.takeAudioFrom(attempt);
    ReplyOptions options = response.request().options();
    step.run(
        new Effect.StartSynthesis(attempt, response.messageId(), options.voice(), options.speed()));
  }

  private void accept(Input.OfAttempt news) {
    speech.accept(news);
    if (news instanceof Input.Failed failed) {
      speech.fail(failed.failure());
    } else if (news instanceof Input.SendingEnded) {
      if (!allSubmitted || speech.reply().hasUnsentSentences()) {
        speech.fail(
            Failure.of(Failure.Kind.OTHER, "", "The synthesiser ended its output early", false));
      }
      step.attempts().end(attempt, null);
    }
  }
}
