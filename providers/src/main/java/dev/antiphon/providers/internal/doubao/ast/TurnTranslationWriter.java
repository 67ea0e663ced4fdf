package dev.antiphon.providers.internal.doubao.ast;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.transform.CommitGate;
import dev.antiphon.providers.internal.transform.OutputRoute;
import dev.antiphon.providers.internal.transform.Publisher;
import org.jspecify.annotations.Nullable;

/// Push-to-talk: one transcript and one response for the turn, held until its audio ends.
final class TurnTranslationWriter extends TranslationWriter {
  private final CommitGate gate;
  private final OutputRoute transcript;

  TurnTranslationWriter(Publisher publisher, String id, @Nullable AudioFormat speechFormat) {
    super(publisher, speechFormat);
    gate = publisher.gate();
    transcript = gate.transcript(id);
    transcript.openText();
  }

  @Override
  OutputRoute transcript() {
    return transcript;
  }

  @Override
  OutputRoute response() {
    return gate.response();
  }

  @Override
  void commit() {
    gate.commit();
  }

  @Override
  boolean isDropped() {
    return gate.isDropped();
  }

  @Override
  void end() {
    inputAudio.copyAll(gate.history(transcript.id()));
    transcript.end();
    gate.response().end();
  }

  @Override
  void interrupt() {
    publisher.interrupt();
    transcript.fail(Chunk.Failure.INTERRUPTED);
  }

  @Override
  void withdraw() {
    gate.discard();
  }
}
