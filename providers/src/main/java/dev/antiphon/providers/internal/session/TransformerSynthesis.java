package dev.antiphon.providers.internal.session;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.media.internal.text.SentenceSplitter;

/// Runs one message as one `transform` of a [Synthesizer], with a route for each sentence.
final class TransformerSynthesis implements SynthesisSession.Synthesis {
  private final OutputBuffer input = new OutputBuffer();
  private final String id;
  private final SpeechStream speech;
  private int sentences;

  TransformerSynthesis(Synthesizer synthesizer, String id, Scope attempt) {
    this.id = id;
    ChunkStream output = synthesizer.transform(attempt, input);
    // The reader must wake even if the synthesiser ignores its scope.
    attempt.own(() -> output.abort(Chunk.Failure.INTERRUPTED.toException()));
    speech = SpeechStream.of(output);
  }

  @Override
  public void say(String sentence) {
    String routeId = id + ':' + ++sentences;
    Chunk route =
        Chunk.route(routeId, Chunk.Role.MODEL, SentenceSplitter.SEGMENT_ROUTE, Chunk.ASSISTANT);
    input.append(route.text(sentence).beginning().ending());
  }

  @Override
  public void end() {
    input.close();
  }

  @Override
  public SpeechStream speech() {
    return speech;
  }
}
