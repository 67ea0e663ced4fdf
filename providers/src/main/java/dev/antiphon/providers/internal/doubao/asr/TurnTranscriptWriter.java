package dev.antiphon.providers.internal.doubao.asr;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.doubao.SentenceJoiner;
import dev.antiphon.providers.internal.transform.OutputRoute;
import dev.antiphon.providers.internal.transform.Publisher;
import java.util.function.Consumer;

/// One text channel for the whole route, to which each definite utterance is added.
final class TurnTranscriptWriter implements TranscriptWriter {
  private final SentenceJoiner sentences = new SentenceJoiner();
  private final OutputRoute text;
  private final OutputRoute history;
  private String unsettled = "";

  TurnTranscriptWriter(Publisher publisher, String id) {
    text = publisher.transcript(id);
    history = publisher.history(id);
    text.openText();
  }

  @Override
  public void input(Chunk.Audio audio) {
    history.audio(audio.format(), audio.bytes());
  }

  @Override
  public void inputEnded() {
    history.end();
  }

  @Override
  public void hypothesis(String whole) {
    unsettled = whole;
  }

  @Override
  public void definite(String utterance, Consumer<OutputRoute> speech) {
    add(utterance);
  }

  /// The one channel must stay open, so it takes the best text that there is.
  @Override
  public void sessionLost(Chunk.Failure cause) {
    add(unsettled);
  }

  @Override
  public void end() {
    text.end();
  }

  @Override
  public void abort(Chunk.Failure cause) {
    history.end();
    text.fail(cause);
  }

  private void add(String utterance) {
    unsettled = "";
    sentences.begin();
    sentences.add(utterance, text);
  }
}
