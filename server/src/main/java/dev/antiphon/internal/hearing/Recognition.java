package dev.antiphon.internal.hearing;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.internal.text.Transcripts;
import org.jspecify.annotations.Nullable;

/// One run of a recogniser over one piece of audio.
///
/// **Threads.** A thread of its own reads the output, publishes the latest [State] and wakes the
/// call thread, so a recogniser's burst of revisions costs the call one pass.
final class Recognition {

  /// The text so far. `endpoint` says that the recogniser has closed an utterance with it.
  record State(String text, boolean endpoint, boolean done, @Nullable RuntimeException failure) {}

  private final Scope scope;
  private final Runnable wake;
  private volatile State state = new State("", false, false, null);

  /// Its take's deadline bounds the wait for room.
  ///
  /// @param copiedSamples how much of the tape the recogniser holds while it works
  Recognition(
      Recognizer recognizer, ChunkStream audio, CallContext call, Tape tape, long copiedSamples) {
    scope = call.scope().child();
    wake = call.mailbox()::wake;
    scope.fork(
        call.id() + "-recognition",
        () -> {
          try (var _ = tape.awaitRoomForCopies(copiedSamples)) {
            run(recognizer, audio);
          }
        });
  }

  State state() {
    return state;
  }

  void cancel() {
    scope.close();
  }

  private void run(Recognizer recognizer, ChunkStream audio) throws InterruptedException {
    try {
      publish(new State(read(recognizer.transform(scope, audio)), true, true, null));
    } catch (RuntimeException e) {
      publish(new State("", false, true, e));
    }
  }

  private String read(ChunkStream output) throws InterruptedException {
    String settled = "";
    String open = "";
    for (Chunk chunk = output.next(); chunk != null; chunk = output.next()) {
      Chunk.Failure failure = chunk.failure();
      if (failure != null) {
        throw failure.toException();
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
        publish(new State(whole, chunk.eos(), false, null));
      }
    }
    return Transcripts.join(settled, open);
  }

  private void publish(State latest) {
    state = latest;
    wake.run();
  }
}
