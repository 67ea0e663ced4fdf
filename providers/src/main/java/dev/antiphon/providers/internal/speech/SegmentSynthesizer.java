package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.session.SynthesisSession;

/// A [Synthesizer] whose one session serves every call.
public class SegmentSynthesizer extends SynthesisSession.Provider {
  private final SynthesisSession engine;
  private final int maxChars;

  /// A synthesiser whose segments are at most `maxChars` long. To serve calls, that must be at
  /// least [SynthesisSession#MAX_SENTENCE_CHARS].
  public SegmentSynthesizer(SynthesisSession engine, int maxChars) {
    this.engine = engine;
    this.maxChars = maxChars;
  }

  @Override
  public ChunkStream transform(Scope scope, ChunkStream input) {
    return SynthesisTransform.start(this, maxChars, scope, input);
  }

  @Override
  protected SynthesisSession openSession(Scope call) {
    return engine;
  }
}
