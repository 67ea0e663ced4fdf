package dev.antiphon.providers.internal.speech;

import static java.util.function.Predicate.not;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.text.SentenceSplitter;
import dev.antiphon.providers.internal.session.SpeechStream;
import dev.antiphon.providers.internal.session.SynthesisSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/// One message of a call, spoken by a [SegmentSynthesizer.Engine].
///
/// **Threads.** A thread of its own makes the requests in order, and only appends what they give.
///
/// **When full.** The message fails. Its sentences and their length are limited, so only audio that
/// comes in tiny pieces could fill it.
final class SegmentSynthesis implements SynthesisSession.Synthesis, SpeechStream {
  private static final int MAX_UNREAD_SENTENCES = 16;
  private static final int MAX_UNREAD_PARTS = 1 << 17;

  private final SegmentSynthesizer.Engine engine;
  private final int maxChars;
  private final Scope scope;

  /// An empty element ends each of these.
  private final BlockingQueue<Optional<String>> sentences =
      new ArrayBlockingQueue<>(MAX_UNREAD_SENTENCES);

  private final BlockingQueue<Optional<Part>> parts = new LinkedBlockingQueue<>();
  private volatile @Nullable StreamException failure;
  private long sentenceBytes;

  SegmentSynthesis(SegmentSynthesizer.Engine engine, int maxChars, Scope scope) {
    this.engine = engine;
    this.maxChars = maxChars;
    this.scope = scope;
    scope.own(() -> parts.add(Optional.empty()));
    scope.fork("synthesis", this::run);
  }

  @Override
  public void say(String sentence) {
    if (failure == null) {
      sentences.add(Optional.of(sentence));
    }
  }

  @Override
  public void end() {
    sentences.add(Optional.empty());
  }

  @Override
  public SpeechStream speech() {
    return this;
  }

  @Override
  public @Nullable Part next() throws InterruptedException {
    Optional<Part> part = parts.take();
    if (scope.isCancelled()) {
      throw Transforms.cancelled();
    }
    StreamException cause = failure;
    if (part.isEmpty() && cause != null) {
      throw cause;
    }
    return part.orElse(null);
  }

  private void run() throws InterruptedException {
    try {
      for (String sentence; (sentence = sentences.take().orElse(null)) != null; ) {
        sentenceBytes = 0;
        for (String segment : segmentsOf(sentence)) {
          SegmentSynthesizer.speak(engine, segment, scope, this::append);
        }
        parts.add(Optional.of(new SentenceEnd()));
      }
    } catch (InterruptedException _) {
      failure = Transforms.cancelled();
    } catch (RuntimeException e) {
      failure = Transforms.failure(e, scope);
    }
    parts.add(Optional.empty());
  }

  /// A sentence is cut only if writing out its numbers and signs made it too long for the engine.
  private List<String> segmentsOf(String sentence) {
    if (sentence.length() <= maxChars) {
      return List.of(sentence);
    }
    var segments = new ArrayList<SentenceSplitter.Segment>();
    var splitter = new SentenceSplitter(maxChars, false);
    splitter.add(sentence, segments::add);
    splitter.flush(segments::add);
    return segments.stream()
        .map(SentenceSplitter.Segment::spoken)
        .filter(not(String::isEmpty))
        .toList();
  }

  private void append(AudioFormat format, byte[] bytes) {
    sentenceBytes += bytes.length;
    SegmentSynthesizer.checkLength(format, sentenceBytes);
    if (parts.size() >= MAX_UNREAD_PARTS) {
      throw new StreamException("Too much speech is unread", "output_full", false, null);
    }
    parts.add(Optional.of(new Audio(format, bytes)));
  }
}
