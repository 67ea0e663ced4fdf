package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.session.AudioSource;
import dev.antiphon.providers.internal.session.RecognitionSession;

/// A [Recognizer] over an engine that transcribes one whole utterance at a time.
///
/// A call runs the engine on the thread that asks for a recognition. In a `transform`, a route's
/// transcript opens with its first audio, and its text comes on the EOS. One thread reads and
/// transcribes, so the input waits while the engine works.
public class BatchRecognizer extends RecognitionSession.Provider {
  private final RecognitionEngine engine;

  public BatchRecognizer(RecognitionEngine engine) {
    this.engine = engine;
  }

  @Override
  public ChunkStream transform(Scope scope, ChunkStream input) {
    return new RecognitionTransform(engine, scope, input).start();
  }

  @Override
  protected RecognitionSession openSession(Scope call) {
    return (_, audio, attempt, _) -> recognize(audio, attempt);
  }

  private String recognize(AudioSource audio, Scope attempt) throws InterruptedException {
    try (var utterance = new UtteranceBuffer(AudioSource.FORMAT)) {
      for (boolean last = false; !last; ) {
        AudioSource.Piece piece = audio.read();
        utterance.add(new Chunk.Audio(AudioSource.FORMAT, piece.pcm()));
        last = piece.last();
      }
      return utterance.transcribe(engine, attempt);
    } catch (RuntimeException e) {
      throw Transforms.failure(e, attempt);
    }
  }
}
