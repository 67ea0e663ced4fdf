package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import org.jspecify.annotations.Nullable;

/// One `transform` of a [BatchRecognizer], on one thread.
final class RecognitionTransform {
  private final RecognitionEngine engine;
  private final ChunkStream input;
  private final OutputBuffer output = new OutputBuffer();
  private final Scope scope;

  private String currentId = "audio";

  /// The audio of the open transcript, which belongs to the current route.
  private @Nullable UtteranceBuffer utterance;

  /// A route whose transcript ended early. The rest of its audio is dropped.
  private @Nullable String abandonedId;

  RecognitionTransform(RecognitionEngine engine, Scope parent, ChunkStream input) {
    this.engine = engine;
    this.input = input;
    this.scope = Transforms.scopeFor(parent, input, output);
  }

  ChunkStream start() {
    scope.fork("asr", this::run);
    return output;
  }

  private void run() throws InterruptedException {
    try {
      for (Chunk chunk = input.next(); chunk != null; chunk = input.next()) {
        accept(chunk);
      }
      transcribe();
      output.close();
    } catch (StreamException e) {
      fail(e.failure());
      output.fail(e);
    } finally {
      dropAudio();
      scope.close();
    }
  }

  private void accept(Chunk chunk) throws InterruptedException {
    boolean speech =
        chunk.part() instanceof Chunk.Audio && !chunk.label().equals(Chunk.HISTORY_AUDIO);
    if (speech || chunk.part() == null) {
      follow(chunk, Transforms.isUnnamed(chunk) ? currentId : chunk.streamId());
    }
    if (!speech) {
      output.append(chunk);
    }
  }

  private void follow(Chunk chunk, String id) throws InterruptedException {
    if (id.equals(abandonedId)) {
      if (chunk.bos() || chunk.eos()) {
        abandonedId = null;
      }
      if (!chunk.bos()) {
        return;
      }
    }
    if (!id.equals(currentId)) {
      if (chunk.part() == null && !chunk.bos()) {
        return;
      }
      fail(Chunk.Failure.INTERRUPTED);
      currentId = id;
    }
    if (chunk.part() instanceof Chunk.Audio audio) {
      collect(audio);
    }
    if (chunk.eos()) {
      if (chunk.failure() == null) {
        transcribe();
      } else {
        fail(chunk.failure());
      }
      abandonedId = id.equals(abandonedId) ? null : abandonedId;
    }
  }

  private void collect(Chunk.Audio audio) throws InterruptedException {
    if (utterance == null) {
      utterance = new UtteranceBuffer(audio.format());
      output.append(transcript("").beginning());
    }
    try {
      utterance.add(audio);
    } catch (RuntimeException e) {
      fail(Transforms.failure(e, scope).failure());
    }
  }

  private void transcribe() throws InterruptedException {
    if (utterance == null) {
      return;
    }
    try {
      output.append(transcript(utterance.transcribe(engine, scope)).ending());
    } catch (RuntimeException e) {
      output.append(transcript("").failing(Transforms.failure(e, scope).failure()));
    }
    dropAudio();
  }

  private void fail(Chunk.Failure cause) {
    if (utterance != null) {
      output.append(transcript("").failing(cause));
      abandonedId = currentId;
      dropAudio();
    }
  }

  private void dropAudio() {
    if (utterance != null) {
      utterance.close();
      utterance = null;
    }
  }

  private Chunk transcript(String text) {
    return Chunk.route(currentId, Chunk.Role.USER, Chunk.TRANSCRIPT, Chunk.TRANSCRIPT).text(text);
  }
}
