package dev.antiphon.providers.internal.doubao.asr;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.transform.OutputRoute;
import java.util.function.Consumer;

/// Writes the text and history of one input route, across however many sessions it takes.
sealed interface TranscriptWriter permits TurnTranscriptWriter, InterimTranscriptWriter {

  /// A chunk of the input, as it came.
  default void input(Chunk.Audio audio) {}

  /// The input's audio has ended.
  default void inputEnded() {}

  /// The whole current text of the utterance in progress.
  void hypothesis(String text);

  /// An utterance is settled. `speech` writes its audio to a history route, and ends that.
  void definite(String text, Consumer<OutputRoute> speech);

  /// A session timed out with audio that it had not settled, and another will follow.
  void sessionLost(Chunk.Failure cause);

  void end();

  /// Gives the open text channel, if there is one, an error EOS.
  void abort(Chunk.Failure cause);

  /// The same, but opens a channel for it if none is open.
  default void fail(Chunk.Failure cause) {
    abort(cause);
  }
}
