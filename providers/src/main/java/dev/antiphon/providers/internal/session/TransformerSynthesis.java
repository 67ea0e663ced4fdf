package dev.antiphon.providers.internal.session;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.media.internal.text.SentenceSplitter;
import java.util.UUID;

/// Speaks each sentence as one `transform` of a [Synthesizer].
record TransformerSynthesis(Synthesizer synthesizer) implements SynthesisSession {
  @Override
  public void speak(String sentence, Scope attempt, AudioOut out) throws InterruptedException {
    String id = UUID.randomUUID().toString();
    Chunk route =
        Chunk.route(id, Chunk.Role.MODEL, SentenceSplitter.SEGMENT_ROUTE, Chunk.ASSISTANT);
    ChunkStream output =
        synthesizer.transform(attempt, ChunkStream.of(route.text(sentence).beginning().ending()));
    // The reader must wake even if the synthesiser ignores its scope.
    attempt.own(() -> output.abort(Chunk.Failure.INTERRUPTED.toException()));
    SpeechStream speech = SpeechStream.of(output);
    for (SpeechStream.Part part; (part = speech.next()) != null; ) {
      if (part instanceof SpeechStream.Audio audio) {
        out.audio(audio.format(), audio.bytes());
      }
    }
  }
}
