package dev.antiphon.providers.internal.doubao.asr;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.transform.OutputRoute;
import dev.antiphon.providers.internal.transform.Publisher;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// One text channel for each utterance, revised until it is definite.
final class InterimTranscriptWriter implements TranscriptWriter {
  private final Publisher publisher;
  private @Nullable OutputRoute open;
  private boolean hasText;

  InterimTranscriptWriter(Publisher publisher, String id) {
    this.publisher = publisher;
    publisher.restartSegments(id);
    segment();
  }

  @Override
  public void hypothesis(String text) {
    if (hasText || !text.isEmpty()) {
      hasText = true;
      segment().revise(text);
    }
  }

  @Override
  public void definite(String text, Consumer<OutputRoute> speech) {
    hypothesis(text);
    if (hasText) {
      speech.accept(publisher.history(segment().id()));
      end();
    }
  }

  @Override
  public void sessionLost(Chunk.Failure cause) {
    fail(cause);
  }

  @Override
  public void end() {
    if (open != null) {
      open.end();
    }
    forget();
  }

  @Override
  public void abort(Chunk.Failure cause) {
    if (open != null) {
      open.fail(cause);
    }
    forget();
  }

  @Override
  public void fail(Chunk.Failure cause) {
    segment().fail(cause);
    forget();
  }

  private void forget() {
    open = null;
    hasText = false;
  }

  private OutputRoute segment() {
    if (open == null) {
      open = publisher.transcript(publisher.nextSegment("asr"));
      open.openText();
    }
    return open;
  }
}
