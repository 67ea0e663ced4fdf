package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.SpeechStream;
import dev.antiphon.providers.internal.session.SynthesisSession;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/// The audio channel of one synthesised route.
///
/// **Threads.** The speaker calls [#speak]; any thread ends the route. Its state is guarded by the
/// output's monitor, so that an interruption can end it and withdraw its audio in one step.
final class SpokenRoute {
  /// What a channel with no audio is declared as.
  private static final AudioFormat EMPTY_FORMAT = AudioFormat.pcm(24_000);

  private static final int MAX_SECONDS = 600;

  private final Chunk route;
  private final OutputBuffer output;
  private final Scope scope;
  private @Nullable AudioFormat format;
  private long bytesSent;
  private boolean ended;

  /// @param scope is closed when the route ends, which cancels a request in progress
  SpokenRoute(Chunk route, OutputBuffer output, Scope scope) {
    this.route = route;
    this.output = output;
    this.scope = scope;
  }

  String id() {
    return route.streamId();
  }

  /// Makes one request, unless the route has ended. A failure ends the route.
  void speak(SynthesisSession session, String segment) throws InterruptedException {
    if (scope.isCancelled()) {
      return;
    }
    try (Scope attempt = scope.child()) {
      var done = new CountDownLatch(1);
      attempt.own(done::countDown);
      // On a thread of the attempt's, so that the route's end interrupts it and not the speaker.
      attempt.fork(
          "synthesis",
          () -> {
            try {
              request(session, segment, attempt);
            } catch (Error | InterruptedException e) {
              end(Transforms.cancelled().failure());
              throw e;
            } finally {
              done.countDown();
            }
          });
      done.await(); // Each provider has its own deadlines.
    }
  }

  private void request(SynthesisSession session, String segment, Scope attempt)
      throws InterruptedException {
    long before = bytesSent;
    try {
      session.speak(segment, attempt, this::append);
      if (bytesSent == before) {
        throw SynthesisSession.NO_AUDIO.toException();
      }
    } catch (SynthesisSession.NothingToSay _) {
      // It is skipped.
    } catch (RuntimeException e) {
      end(Transforms.failure(e, attempt).failure());
    }
  }

  /// Sends the one EOS. Repeats do nothing.
  void end(Chunk.@Nullable Failure failure) {
    synchronized (output) {
      if (ended) {
        return;
      }
      ended = true;
      Chunk last = route.audio(format == null ? EMPTY_FORMAT : format, new byte[0]);
      last = failure == null ? last.ending() : last.failing(failure);
      output.append(format == null ? last.beginning() : last);
      scope.close();
    }
  }

  private void append(AudioFormat given, byte[] bytes) {
    synchronized (output) {
      if (ended || bytes.length == 0) {
        return;
      }
      if (format != null && !format.equals(given)) {
        throw new StreamException("The audio changed from " + format + " to " + given);
      }
      if (SpeechStream.leastSeconds(given, bytesSent + bytes.length) > MAX_SECONDS) {
        String message = "The speech is over ten minutes long";
        throw Failure.of(Failure.Kind.BAD_RESPONSE, "too_long", message).toException();
      }
      Chunk chunk = route.audio(given, bytes);
      if (!output.append(format == null ? chunk.beginning() : chunk)) {
        throw new StreamException("The output has ended");
      }
      format = given;
      bytesSent += bytes.length;
    }
  }
}
