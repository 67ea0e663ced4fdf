package dev.antiphon.internal.call.stages;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.SpeechStream;
import dev.antiphon.providers.internal.session.SynthesisSession;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/// One message, spoken by a [SynthesisSession].
///
/// **Threads.** A thread of its own makes the requests in order, and only appends what they give.
///
/// **When full.** The message fails. Its sentences and their length are limited, so only audio that
/// comes in tiny pieces could fill it.
final class SegmentSynthesis implements SpeechStream {
  private static final int MAX_UNREAD_SENTENCES = 16;
  private static final int MAX_UNREAD_PARTS = 1 << 17;
  private static final int MAX_SECONDS = 600;

  /// Compressed audio is not decoded to be measured; it is taken to be 320 kbit/s.
  private static final int COMPRESSED_BYTES_A_SECOND = 40_000;

  private final SynthesisSession engine;
  private final Scope scope;

  /// An empty element ends each of these.
  private final BlockingQueue<Optional<String>> sentences =
      new ArrayBlockingQueue<>(MAX_UNREAD_SENTENCES);

  private final BlockingQueue<Optional<Part>> parts = new LinkedBlockingQueue<>();
  private volatile @Nullable StreamException failure;
  private long sentenceBytes;

  SegmentSynthesis(SynthesisSession engine, Scope scope) {
    this.engine = engine;
    this.scope = scope;
    scope.own(() -> parts.add(Optional.empty()));
    scope.fork("synthesis", this::run);
  }

  public void say(String sentence) {
    if (failure == null) {
      sentences.add(Optional.of(sentence));
    }
  }

  public void end() {
    sentences.add(Optional.empty());
  }

  public SpeechStream speech() {
    return this;
  }

  @Override
  public @Nullable Part next() throws InterruptedException {
    Optional<Part> part = parts.take();
    if (part.isEmpty()) {
      parts.add(part); // So that a later read ends in the same way.
    }
    if (scope.isCancelled()) {
      throw new StreamException("cancelled", "cancelled", false, null);
    }
    if (part.isEmpty() && failure != null) {
      throw failure;
    }
    return part.orElse(null);
  }

  private void run() throws InterruptedException {
    try {
      for (String sentence; (sentence = sentences.take().orElse(null)) != null; ) {
        speak(sentence);
        parts.add(Optional.of(new SentenceEnd()));
      }
    } catch (InterruptedException _) {
      failure = new StreamException("cancelled", "cancelled", false, null);
    } catch (RuntimeException e) {
      failure = Failure.of(e).toException();
    } catch (Error e) {
      failure =
          new StreamException(
              "cancelled",
              "cancelled",
              false,
              null); // The scope reports it; the reader must not wait on.
      throw e;
    } finally {
      parts.add(Optional.empty());
    }
  }

  /// Makes one request, which must give audio unless there is nothing to say.
  private void speak(String sentence) throws InterruptedException {
    sentenceBytes = 0;
    try (Scope request = scope.child()) {
      engine.speak(sentence, request, this::append);
    } catch (SynthesisSession.NothingToSay _) {
      return;
    }
    if (sentenceBytes == 0) {
      throw Failure.of(Failure.Kind.EMPTY, "no_audio", "The synthesiser returned no audio")
          .toException();
    }
  }

  private void append(AudioFormat format, byte[] bytes) {
    sentenceBytes += bytes.length;
    checkLength(format, sentenceBytes);
    if (parts.size() >= MAX_UNREAD_PARTS) {
      throw new StreamException("Too much speech is unread", "output_full", false, null);
    }
    if (bytes.length > 0) {
      parts.add(Optional.of(new Audio(format, bytes)));
    }
  }

  /// Ends audio that would go on for ever.
  static void checkLength(AudioFormat format, long bytes) {
    long bytesASecond =
        switch (format.encoding()) {
          case PCM, WAV -> 2L * format.rate() * format.channels();
          case PCMU, PCMA -> (long) format.rate() * format.channels();
          case OPUS, OGG_OPUS, MP3 -> COMPRESSED_BYTES_A_SECOND;
        };
    if (bytes > MAX_SECONDS * bytesASecond) {
      String message = "The speech is over ten minutes long";
      throw Failure.of(Failure.Kind.BAD_RESPONSE, "too_long", message).toException();
    }
  }
}
