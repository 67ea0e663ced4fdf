package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Phrase;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.Tier;
import dev.antiphon.internal.call.Voice;
import dev.antiphon.internal.call.history.SpokenReply;
import dev.antiphon.internal.call.history.SpokenSentence;
import dev.antiphon.media.internal.text.SentenceSplitter;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.SynthesisSession;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Speaks an agent's text: splits it into sentences, and has each synthesised shortly before
/// playback needs it, so that a barge-in wastes little.
///
/// The reply goes on past a sentence that fails. It fails itself if that was its last, if the next
/// fails too, or if the provider has timed out.
final class ReplySynthesis {
  private static final int SENTENCES_AHEAD = 2;

  /// How long a full stop waits for a next character that could make it part of a word.
  private static final long FULL_STOP_WAIT_MILLIS = 250;

  private record Waiting(SpokenSentence sentence, String spoken) {}

  private final Step step;
  private final Response response;
  private final Speech speech;
  private final SpokenReply reply;
  private final Voice voice;
  private final SentenceSplitter splitter;
  private final Deque<Waiting> waiting = new ArrayDeque<>();

  /// Text with nothing to say, which goes with the next sentence.
  private final StringBuilder unspoken = new StringBuilder();

  /// Sentences that failed, of which a client hears only once the response is active.
  private final List<Problem> untold = new ArrayList<>();

  /// The attempt that sends the message.
  private long attempt = Attempts.NONE;

  private @Nullable SentenceSynthesis current;

  /// Why the latest sentence was lost or cut, if it was.
  private @Nullable Failure lastFailure;

  /// Once the fallback has spoken, it speaks the rest.
  private Tier tier = Tier.PRIMARY;

  /// How many sentences have been queued, apart from the current one.
  private int queued;

  private boolean textEnded;
  private boolean closed;
  private long fullStopDueMillis = Step.NO_DEADLINE;

  /// @param language ISO 639-1, or empty if it is not known
  ReplySynthesis(Step step, Response response, String language) {
    this.step = step;
    this.response = response;
    speech = response.speak(Stage.SYNTHESIS);
    reply = speech.reply();
    voice = Voice.of(response.request().options());
    splitter = new SentenceSplitter(SynthesisSession.MAX_SENTENCE_CHARS, true, language);
  }

  void add(String text) {
    splitter.add(text, this::addSegment);
    fullStopDueMillis =
        text.endsWith(".") ? step.millis() + FULL_STOP_WAIT_MILLIS : Step.NO_DEADLINE;
  }

  /// No text will come for a while, so an unfinished sentence is spoken as it is.
  void flush() {
    splitter.flush(this::addSegment);
  }

  /// No more text will come. Unless it is `whole`, its unfinished last sentence is left unsaid.
  void endText(boolean whole) {
    if (whole && !textEnded) {
      flush();
      reply.completeText(unspoken.toString());
    }
    textEnded = true;
    fullStopDueMillis = Step.NO_DEADLINE;
  }

  /// Ends the reply after the sentence that is being synthesised.
  void cutShort() {
    endText(false);
    waiting.clear();
    reply.loseSentencesFrom(queued + (current == null ? 0 : 1));
  }

  private void addSegment(SentenceSplitter.Segment segment) {
    unspoken.append(segment.written());
    if (!segment.spoken().isEmpty() && !textEnded) {
      waiting.add(new Waiting(reply.addSentence(unspoken.toString()), segment.spoken()));
      unspoken.setLength(0);
    }
  }

  /// Whether all that has been queued was sent, and more may follow.
  boolean isStarved() {
    return reply.sentencesSent() >= queued && !closed && (current == null || !current.isQueued());
  }

  boolean isSynthesizing() {
    return current != null;
  }

  /// Plays a recording of the phrase next. The reply must be starved.
  void playNext(Phrase phrase, String caption) {
    open();
    reply.insertSentence(queued, caption);
    queued++;
    step.run(new Effect.QueuePhrase(attempt, phrase, voice, caption));
  }

  /// Has the phrase synthesised as the first sentence. There must be no other yet.
  void sayFirst(Phrase phrase, String caption) {
    waiting.add(new Waiting(reply.addSentence(caption), phrase.text()));
  }

  void advance() {
    if (step.isDue(fullStopDueMillis)) {
      fullStopDueMillis = Step.NO_DEADLINE;
      splitter.stall(this::addSegment);
    }
    if (!closed && speech.failure() == null) {
      advanceSentences();
    }
    if (response.state() == Response.State.ACTIVE) {
      untold.forEach(problem -> step.send(new CallEvent.Failed(problem)));
      untold.clear();
    }
  }

  private void advanceSentences() {
    for (SentenceSynthesis sentence; (sentence = currentOrNext()) != null; ) {
      sentence.advance(
          response.state() == Response.State.ACTIVE && reply.sentencesSent() >= queued);
      if (!sentence.isOver()) {
        return;
      }
      conclude(sentence);
    }
    if (textEnded && waiting.isEmpty() && attempt != Attempts.NONE) {
      closed = true;
      step.run(new Effect.CloseSpeech(attempt));
    }
  }

  private @Nullable SentenceSynthesis currentOrNext() {
    if (current == null
        && !waiting.isEmpty()
        && queued < reply.sentencesBegun() + SENTENCES_AHEAD) {
      open();
      Waiting next = waiting.remove();
      current = new SentenceSynthesis(step, attempt, next.sentence(), next.spoken(), voice, tier);
    }
    return current;
  }

  private void open() {
    if (attempt == Attempts.NONE) {
      attempt = step.attempts().start(Stage.PLAYBACK, this::accept);
      speech.takeAudioFrom(attempt);
      step.run(new Effect.OpenSpeech(attempt, response.messageId()));
    }
  }

  private void conclude(SentenceSynthesis sentence) {
    Failure failure = sentence.failure();
    current = null;
    if (sentence.isQueued()) {
      queued++;
    } else {
      reply.removeSentence(sentence.sentence(), failure != null);
    }
    if (failure == null) {
      tier = sentence.tier();
      if (lastFailure != null) {
        untold.add(step.report(Stage.SYNTHESIS, lastFailure));
      }
    } else if (lastFailure != null
        || (failure.kind() == Failure.Kind.TIMEOUT && !sentence.isQueued())) {
      cutShort();
    }
    lastFailure = failure;
  }

  private void accept(Input.OfAttempt news) {
    speech.accept(news);
    if (news instanceof Input.SendingEnded) {
      step.attempts().end(attempt, null);
      if (lastFailure != null) {
        speech.fail(lastFailure);
      }
    }
  }

  /// The response has ended.
  void stop() {
    if (current != null) {
      current.stop(speech.failure());
    }
  }
}
