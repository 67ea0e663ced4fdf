package dev.antiphon.internal.cascade;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.internal.call.Playback;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.call.SpokenReply;
import dev.antiphon.internal.call.Utterance;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.InputRing;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.media.internal.text.SentenceSplitter;
import dev.antiphon.media.internal.text.SentenceSplitter.Segment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/// Speaks one message: splits its text into sentences, and has each synthesised shortly before
/// playback needs it, so that a barge-in wastes little.
final class Speaker implements Utterance.Progress {
  private static final int SENTENCES_AHEAD = 2;
  private static final int MAX_SENTENCE_CHARS = 300;

  /// How long past the pacing clock a client's report of the end is waited for.
  private static final long REPORT_GRACE_MILLIS = 1_000;

  /// How long a full stop waits for a next character that could make it part of a word.
  private static final long STALL_MILLIS = 250;

  private static final long UNSET = -1;

  private final CallContext call;
  private final Synthesizer synthesizer;
  private final ReplyOptions options;
  private final CallEvent.Part part;
  private final Runnable onSentence;
  private final SpokenReply reply;
  private final Scope scope;
  private final SentenceSplitter splitter = new SentenceSplitter(MAX_SENTENCE_CHARS, true);
  private final Deque<Segment> waiting = new ArrayDeque<>();
  private final InputRing input = new InputRing(4);

  /// Read by playback; it never holds more than the sentences ahead.
  private final Queue<String> captions = new ConcurrentLinkedQueue<>();

  /// Text with nothing to say, which goes with the next sentence.
  private final StringBuilder unspoken = new StringBuilder();

  private @Nullable ChunkStream audio;
  private @Nullable RuntimeException failure;
  private int submitted;
  private boolean textEnded;
  private boolean stopped;
  private long stallDueMillis = Pipeline.NO_DEADLINE;
  private long endPosition = UNSET;
  private long reportDueMillis = UNSET;

  Speaker(
      CallContext call,
      Synthesizer synthesizer,
      ReplyOptions options,
      CallEvent.Part part,
      Runnable onSentence) {
    this.call = call;
    this.synthesizer = synthesizer;
    this.options = options;
    this.part = part;
    this.onSentence = onSentence;
    reply = new SpokenReply(part.itemId(), call.playback()::playedNanos);
    scope = call.scope().child();
  }

  SpokenReply reply() {
    return reply;
  }

  void add(String text) {
    splitter.add(text, this::queue);
    stallDueMillis =
        text.endsWith(".") ? call.millis().getAsLong() + STALL_MILLIS : Pipeline.NO_DEADLINE;
    submit();
  }

  /// Speaks a sentence after which the agent has fallen silent, and returns the next deadline.
  long advance(long nowMillis) {
    if (nowMillis >= stallDueMillis) {
      stallDueMillis = Pipeline.NO_DEADLINE;
      splitter.stall(this::queue);
      submit();
    }
    return stallDueMillis;
  }

  /// Speaks the unfinished sentence too, since no more text will come for a while.
  void flush() {
    splitter.flush(this::queue);
    submit();
  }

  /// No more text will come. Unless it is `whole`, its unfinished last sentence is left unsaid.
  void finish(boolean whole) {
    if (whole) {
      splitter.flush(this::queue);
      reply.completeText(unspoken.toString());
    }
    textEnded = true;
    stallDueMillis = Pipeline.NO_DEADLINE;
    submit();
  }

  private void queue(Segment segment) {
    unspoken.append(segment.written());
    if (!segment.spoken().isEmpty()) {
      String written = unspoken.toString();
      unspoken.setLength(0);
      reply.addSentence(written);
      waiting.add(new Segment(written, segment.spoken()));
    }
  }

  private void submit() {
    try {
      while (!waiting.isEmpty() && submitted < reply.sentencesBegun() + SENTENCES_AHEAD) {
        if (audio == null) {
          audio = synthesizer.withVoice(options.voice(), options.speed()).transform(scope, input);
          call.playback().play(new Utterance(part, options.format(), audio, captions::poll, this));
        }
        Segment sentence = waiting.remove();
        captions.add(sentence.written());
        Chunk route =
            Chunk.route(part.itemId() + ':' + ++submitted, Chunk.Role.MODEL, "", Chunk.ASSISTANT);
        input.write(route.text(sentence.spoken()).beginning().ending(), Duration.ZERO);
      }
      if (textEnded && waiting.isEmpty()) {
        input.close();
      }
    } catch (RuntimeException e) {
      // Once playback has the stream, it reports the failure after the audio that came before.
      failure = audio == null ? e : failure;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void sentenceBegan(long positionNanos) {
    if (!stopped) {
      reply.sentenceBegan(positionNanos);
      submit();
      onSentence.run();
    }
  }

  @Override
  public void sentenceSent(long positionNanos) {
    if (!stopped) {
      reply.sentenceSent(positionNanos);
    }
  }

  @Override
  public void allSent(long positionNanos, @Nullable RuntimeException cause) {
    endPosition = positionNanos;
    boolean early = !textEnded || !waiting.isEmpty() || reply.sentencesSent() < submitted;
    failure =
        cause == null && early
            ? new StreamException("The synthesiser ended its output early")
            : cause;
  }

  @Nullable RuntimeException failure() {
    return failure;
  }

  boolean isAllSent() {
    return endPosition != UNSET || (textEnded && audio == null);
  }

  boolean awaitsAudio() {
    return textEnded || reply.sentencesSent() < submitted;
  }

  /// Ends synthesis, and returns the message as it will have been heard.
  Item.Message conclude() {
    scope.close();
    Item.Message item = reply.endSending();
    if (item.status() == Item.Status.COMPLETED && !unspoken.isEmpty()) {
      call.emit(new CallEvent.MessageDelta(part, unspoken.toString()));
    }
    return item;
  }

  /// Playback was stopped at this position.
  void stop(long positionNanos) {
    stopped = true;
    reply.stop(positionNanos);
    scope.close();
    if (audio != null) {
      audio.abort(new StreamException(Chunk.Failure.INTERRUPTED.message()));
    }
  }

  /// When the client will have heard all that was sent, or `nowMillis` if it has.
  long playOut(long nowMillis) {
    Playback playback = call.playback();
    long leftNanos = stopped ? 0 : endPosition - playback.playedNanos();
    if (leftNanos > 0) {
      long leftMillis = Math.ceilDiv(leftNanos, 1_000_000);
      // A frozen clock moves again at the resume, which brings a pass of its own.
      return playback.isFrozen() ? Pipeline.NO_DEADLINE : nowMillis + leftMillis;
    }
    if (!stopped && endPosition != UNSET && reply.clientIsBefore(endPosition)) {
      if (reportDueMillis == UNSET || playback.isFrozen()) {
        reportDueMillis = nowMillis + REPORT_GRACE_MILLIS;
      }
      if (nowMillis < reportDueMillis) {
        return reportDueMillis;
      }
    }
    reply.playOut(endPosition == UNSET ? playback.playedNanos() : endPosition);
    return nowMillis;
  }
}
