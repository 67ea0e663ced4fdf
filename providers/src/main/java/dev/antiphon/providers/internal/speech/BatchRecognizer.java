package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Scope;

/// A [Recognizer] over an engine that transcribes one whole utterance at a time.
///
/// A route's transcript opens with its first audio, and its text comes on the EOS. One thread reads
/// and transcribes, so the input waits while the engine works.
public final class BatchRecognizer implements Recognizer {
  /// The sample rate that engines are given.
  public static final int RATE = 16_000;

  private final Engine engine;

  /// Transcribes for many calls at once, each on its own virtual thread.
  @FunctionalInterface
  public interface Engine {
    /// The words in at least one sample of mono audio, or empty if there are none. A
    /// [StreamException] fails this route only.
    ///
    /// @param scope ends with this request; to cancel it, the thread is also interrupted
    String transcribe(short[] pcm16k, Scope scope) throws InterruptedException;
  }

  public BatchRecognizer(Engine engine) {
    this.engine = engine;
  }

  @Override
  public ChunkStream transform(Scope scope, ChunkStream input) {
    return new Recognition(engine, scope, input).start();
  }
}
