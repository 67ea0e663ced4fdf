package dev.antiphon.internal.cascade;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Delivery;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.call.SpokenReply;
import dev.antiphon.media.Chunk;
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
final class Speaker {
  private static final int SENTENCES_AHEAD = 2;
  private static final int MAX_SENTENCE_CHARS = 300;

  /// How long a full stop waits for a next character that could make it part of a word.
  private static final long STALL_MILLIS = 250;

  private final CallContext call;
  private final Synthesizer synthesizer;
  private final ReplyOptions options;
  private final Delivery delivery;
  private final SpokenReply reply;
  private final Scope scope;
  private final SentenceSplitter splitter;
  private final Deque<Segment> waiting = new ArrayDeque<>();
  private final InputRing input = new InputRing(4);

  /// Read by playback; it never holds more than the sentences ahead.
  private final Queue<String> captions = new ConcurrentLinkedQueue<>();

  /// Text with nothing to say, which goes with the next sentence.
  private final StringBuilder unspoken = new StringBuilder();

  private @Nullable RuntimeException failure;
  private int submitted;
  private boolean textEnded;
  private long stallDueMillis = Pipeline.NO_DEADLINE;

  /// @param language ISO 639-1, or empty if it is not known
  Speaker(
      CallContext call,
      Synthesizer synthesizer,
      ReplyOptions options,
      String language,
      Delivery delivery) {
    splitter = new SentenceSplitter(MAX_SENTENCE_CHARS, true, language);
    this.call = call;
    this.synthesizer = synthesizer;
    this.options = options;
    this.delivery = delivery;
    reply = delivery.reply();
    scope = call.scope().child();
  }

  SpokenReply reply() {
    return reply;
  }

  /// Whether the synthesiser has been given a sentence.
  boolean hasStarted() {
    return delivery.hasStarted();
  }

  void add(String text) {
    splitter.add(text, this::queue);
    stallDueMillis =
        text.endsWith(".") ? call.millis().getAsLong() + STALL_MILLIS : Pipeline.NO_DEADLINE;
    submit();
  }

  /// Keeps synthesis ahead of playback, speaks a sentence after which the agent has fallen silent,
  /// and returns the next deadline.
  long advance(long nowMillis) {
    if (nowMillis >= stallDueMillis) {
      stallDueMillis = Pipeline.NO_DEADLINE;
      splitter.stall(this::queue);
    }
    submit();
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
        if (!delivery.hasStarted()) {
          Synthesizer voice = synthesizer.withVoice(options.voice(), options.speed());
          delivery.play(voice.transform(scope, input), options.format(), captions::poll);
        }
        Segment sentence = waiting.remove();
        captions.add(sentence.written());
        String id = reply.itemId() + ':' + ++submitted;
        Chunk route =
            Chunk.route(id, Chunk.Role.MODEL, SentenceSplitter.SEGMENT_ROUTE, Chunk.ASSISTANT);
        input.write(route.text(sentence.spoken()).beginning().ending(), Duration.ZERO);
      }
      if (textEnded && waiting.isEmpty()) {
        input.close();
      }
    } catch (RuntimeException e) {
      // Once playback has the stream, it reports the failure after the audio that came before.
      failure = delivery.hasStarted() ? failure : e;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  @Nullable RuntimeException failure() {
    if (!delivery.isAllSent()) {
      return failure;
    }
    boolean early = !textEnded || !waiting.isEmpty() || reply.sentencesSent() < submitted;
    return delivery.failure() == null && early
        ? new StreamException("The synthesiser ended its output early")
        : delivery.failure();
  }

  boolean isAllSent() {
    return delivery.isAllSent() || (textEnded && !delivery.hasStarted());
  }

  boolean awaitsAudio() {
    return textEnded || reply.sentencesSent() < submitted;
  }

  /// Ends synthesis, and returns the message as it will have been heard.
  Item.Message conclude() {
    scope.close();
    return captionTail(reply.endSending());
  }

  /// After [#stop]: the message as it was heard, which may be all of it.
  Item.Message concludeCut() {
    return captionTail(reply.heard());
  }

  /// A whole message ends with the text that had nothing to say, which no caption has carried.
  private Item.Message captionTail(Item.Message item) {
    if (item.status() == Item.Status.COMPLETED && !unspoken.isEmpty()) {
      call.emit(new CallEvent.MessageDelta(delivery.part(), unspoken.toString()));
    }
    return item;
  }

  /// Playback was stopped at this position.
  void stop(long positionNanos) {
    scope.close();
    delivery.stop(positionNanos);
  }

  long playOut(long nowMillis) {
    return delivery.playOut(nowMillis);
  }
}
