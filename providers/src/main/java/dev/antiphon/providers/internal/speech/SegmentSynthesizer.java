package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Synthesizer;

/// A [Synthesizer] over an engine that speaks one segment at a time.
///
/// Each route's text is split into sentences, and all are spoken in the order they were completed.
/// A route's audio channel opens with its first audio and ends with one empty EOS chunk.
public final class SegmentSynthesizer implements Synthesizer {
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
    return new Synthesis(engine, maxChars, scope, input).start();
  }
}
