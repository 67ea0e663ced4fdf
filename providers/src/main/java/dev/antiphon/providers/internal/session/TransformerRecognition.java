package dev.antiphon.providers.internal.session;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.text.Transcripts;
import org.jspecify.annotations.Nullable;

/// Runs each recognition as one `transform` of a [Recognizer].
record TransformerRecognition(Recognizer recognizer) implements RecognitionSession {
  @Override
  public String recognize(String id, AudioSource audio, Scope attempt, Listener listener)
      throws InterruptedException {
    var input = new AudioRoute(id, audio, listener);
    ChunkStream output = recognizer.transform(attempt, input);
    String settled = "";
    String open = "";
    for (Chunk chunk; (chunk = output.next()) != null; ) {
      if (chunk.failure() != null) {
        throw input.causeOf(chunk.failure());
      }
      if (chunk.part() instanceof Chunk.Audio) {
        continue;
      }
      if (chunk.part() instanceof Chunk.Text(String text, boolean replaces)) {
        open = replaces ? text : open + text;
      }
      String whole = Transcripts.join(settled, open);
      if (chunk.eos()) {
        settled = whole;
        open = "";
      }
      if (!whole.isEmpty()) {
        listener.partial(whole, chunk.eos());
      }
    }
    return Transcripts.join(settled, open);
  }

  /// The audio as one route, read on the recogniser's own thread.
  private static final class AudioRoute implements ChunkStream, ReconnectListener {
    private final Chunk route;
    private final AudioSource audio;
    private final Listener listener;
    private boolean begun;
    private boolean ended;
    private volatile @Nullable StreamException aborted;

    AudioRoute(String id, AudioSource audio, Listener listener) {
      this.route = Chunk.route(id, Chunk.Role.USER, "", "");
      this.audio = audio;
      this.listener = listener;
    }

    @Override
    public @Nullable Chunk next() throws InterruptedException {
      if (ended) {
        return null;
      }
      AudioSource.Piece piece = audio.read();
      Chunk chunk = route.audio(AudioSource.FORMAT, piece.pcm());
      chunk = begun ? chunk : chunk.beginning();
      begun = true;
      ended = piece.last();
      return ended ? chunk.ending() : chunk;
    }

    @Override
    public void abort(StreamException cause) {
      aborted = aborted == null ? cause : aborted;
      audio.abort(cause);
    }

    /// A built-in recogniser aborts its input with the typed cause before it sends an error EOS.
    StreamException causeOf(Chunk.Failure failure) {
      return aborted instanceof FailureException typed && typed.failure().equals(failure)
          ? typed
          : Failure.of(failure).toException();
    }

    @Override
    public void reconnected(Failure cause) {
      listener.reconnected(cause);
    }
  }
}
