package dev.antiphon.internal.call.stages;

import dev.antiphon.internal.audio.in.Tape;
import dev.antiphon.internal.audio.in.TapeFeed;
import dev.antiphon.internal.call.core.Effect;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.runtime.Inbox;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.internal.text.Transcripts;
import dev.antiphon.providers.internal.session.Failure;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/// Runs the recogniser for one call's attempts.
///
/// **Threads.** The call thread starts each attempt. A thread of the attempt's own reads the output
/// and keeps only the latest text, so a recogniser's burst of revisions costs the call one step.
final class RecognitionDriver {
  private final String callId;
  private final Inbox inbox;
  private final Recognizer recognizer;
  private final Tape tape;

  /// The audio of the attempts that follow live speech.
  private final Map<Long, TapeFeed> live = new ConcurrentHashMap<>();

  RecognitionDriver(String callId, Inbox inbox, Recognizer recognizer, Tape tape) {
    this.callId = callId;
    this.inbox = inbox;
    this.recognizer = recognizer;
    this.tape = tape;
  }

  /// Any thread.
  boolean streams(String language) {
    return forLanguage(language).streams();
  }

  private Recognizer forLanguage(String language) {
    return language.isEmpty() ? recognizer : recognizer.withLanguage(language);
  }

  void start(Effect.Recognize start, Scope scope) {
    var feed = new TapeFeed(tape, route(start.itemId()), start.from(), start.to());
    if (start.to() == Effect.Recognize.LIVE) {
      live.put(start.attempt(), feed);
      tape.follow(feed);
      scope.own(
          () -> {
            live.remove(start.attempt());
            tape.unfollow(feed);
          });
    }
    fork(start.attempt(), start.language(), feed, start.to() - start.from(), scope);
  }

  void start(Effect.RecognizeClip start, Scope scope) {
    Chunk clip = route(start.itemId()).audio(TapeFeed.FORMAT, start.pcm()).beginning().ending();
    fork(start.attempt(), start.language(), ChunkStream.of(clip), start.pcm().length / 2, scope);
  }

  private static Chunk route(String itemId) {
    return Chunk.route(itemId, Chunk.Role.USER, "", "");
  }

  void endAudio(long attempt, long position) {
    TapeFeed feed = live.get(attempt);
    if (feed != null) {
      feed.endAt(position);
    }
  }

  private void fork(long attempt, String language, ChunkStream audio, long samples, Scope scope) {
    Recognizer chosen = forLanguage(language);
    long copiedSamples = chosen.streams() ? 0 : samples;
    scope.fork(
        callId + "-recognition",
        () -> {
          // The attempt's deadline bounds the wait for room.
          try (var _ = tape.awaitRoomForCopies(copiedSamples)) {
            String text = read(attempt, chosen.transform(scope, audio));
            inbox.post(new Input.Recognized(attempt, text, true, true));
          } catch (RuntimeException e) {
            inbox.post(new Input.Failed(attempt, Failure.of(e)));
          }
        });
  }

  private String read(long attempt, ChunkStream output) throws InterruptedException {
    var latest = new AtomicReference<@Nullable Input>();
    Runnable revised = inbox.coalescing(() -> latest.getAndSet(null));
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
        latest.set(new Input.Recognized(attempt, whole, chunk.eos(), false));
        revised.run();
      }
    }
    return Transcripts.join(settled, open);
  }
}
