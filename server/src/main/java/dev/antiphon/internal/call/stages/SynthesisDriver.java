package dev.antiphon.internal.call.stages;

import dev.antiphon.internal.audio.out.Playback;
import dev.antiphon.internal.audio.out.Utterance;
import dev.antiphon.internal.call.core.Effect;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.runtime.Inbox;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.InputRing;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.media.internal.text.SentenceSplitter;
import dev.antiphon.providers.internal.session.Failure;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/// One attempt of the synthesiser: takes a message's sentences, and hands their audio to playback.
///
/// **Threads.** The call thread's. Playback pulls the audio and the captions.
final class SynthesisDriver {
  private final Effect.StartSynthesis start;
  private final Inbox inbox;

  /// The core keeps two sentences ahead of playback, so neither of these holds more.
  private final InputRing text = new InputRing(4);

  private final Queue<String> captions = new ConcurrentLinkedQueue<>();

  /// Null if the synthesiser failed to start.
  private @Nullable ChunkStream audio;

  private int sentences;

  SynthesisDriver(Effect.StartSynthesis start, Synthesizer synthesizer, Scope scope, Inbox inbox) {
    this.start = start;
    this.inbox = inbox;
    try {
      ChunkStream output =
          synthesizer.withVoice(start.voice(), start.speed()).transform(scope, text);
      scope.own(() -> output.abort(Chunk.Failure.INTERRUPTED.toException()));
      audio = output;
    } catch (RuntimeException e) {
      inbox.post(new Input.Failed(start.attempt(), Failure.of(e)));
    }
  }

  void add(Effect.Synthesize sentence) {
    captions.add(sentence.written());
    String id = start.itemId() + ':' + ++sentences;
    Chunk route =
        Chunk.route(id, Chunk.Role.MODEL, SentenceSplitter.SEGMENT_ROUTE, Chunk.ASSISTANT);
    try {
      text.write(route.text(sentence.spoken()).beginning().ending(), Duration.ZERO);
    } catch (StreamException _) {
      // The synthesiser has given up. Playback reports why, after the audio that came before.
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  void endText() {
    text.close();
  }

  void play(Effect.Play play, Playback playback) {
    if (audio != null) {
      var progress = new PlaybackInputs(play.attempt(), inbox);
      playback.play(new Utterance(play.part(), play.format(), audio, captions::poll, progress));
    }
  }
}
