package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.SynthesisSession;
import java.util.concurrent.atomic.AtomicBoolean;

/// A [Synthesizer] over an engine that speaks one segment at a time.
///
/// A call's sentences go straight to the engine, by [SegmentSynthesis]. In a `transform`, each
/// route's text is split into sentences, and all are spoken in the order they were completed. A
/// route's audio channel opens with its first audio and ends with one empty EOS chunk.
public class SegmentSynthesizer extends SynthesisSession.Provider {
  private static final int MAX_SECONDS = 600;

  /// Compressed audio is not decoded to be measured; it is taken to be 320 kbit/s.
  private static final int COMPRESSED_BYTES_A_SECOND = 40_000;

  private final Engine engine;
  private final int maxChars;

  /// Speaks for many calls at once, each on its own virtual thread.
  @FunctionalInterface
  public interface Engine {
    /// Returns when all the audio is out. A [StreamException] fails this route only.
    ///
    /// @param scope ends with this request; to cancel it, the thread is also interrupted
    void speak(String segment, Scope scope, AudioOut out) throws InterruptedException;
  }

  /// Takes audio as it arrives, in one format, without blocking.
  @FunctionalInterface
  public interface AudioOut {
    /// Keeps the array. Throws a [StreamException], for the engine to let pass, if the route can
    /// take no more.
    void audio(AudioFormat format, byte[] bytes);
  }

  /// An engine finds nothing to pronounce in a segment, which is skipped.
  public static final class NothingToSay extends RuntimeException {}

  /// A synthesiser whose segments are at most `maxChars` long.
  public SegmentSynthesizer(Engine engine, int maxChars) {
    this.engine = engine;
    this.maxChars = maxChars;
  }

  @Override
  public ChunkStream transform(Scope scope, ChunkStream input) {
    return new SynthesisTransform(engine, maxChars, scope, input).start();
  }

  @Override
  protected SynthesisSession openSession(Scope call) {
    return (_, attempt) -> new SegmentSynthesis(engine, maxChars, attempt);
  }

  /// Makes one request, which must give audio unless there is [NothingToSay].
  static void speak(Engine engine, String segment, Scope scope, AudioOut out)
      throws InterruptedException {
    var hadAudio = new AtomicBoolean();
    try (Scope request = scope.child()) {
      engine.speak(
          segment,
          request,
          (format, bytes) -> {
            if (bytes.length > 0) {
              hadAudio.set(true);
              out.audio(format, bytes);
            }
          });
    } catch (NothingToSay _) {
      return;
    }
    if (!hadAudio.get()) {
      throw Failure.of(Failure.Kind.EMPTY, "no_audio", "The synthesiser returned no audio")
          .toException();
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
