package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import org.jspecify.annotations.Nullable;

/// The audio channel of one synthesised route.
///
/// **Threads.** The speaker calls [#speak]; any thread ends the route. Its state is guarded by the
/// output's monitor, so that an interruption can end it and withdraw its audio in one step.
final class SpokenRoute {
  /// What a channel with no audio is declared as.
  private static final AudioFormat EMPTY_FORMAT = AudioFormat.pcm(24_000);

  private final Chunk route;
  private final OutputBuffer output;
  private @Nullable AudioFormat format;
  private long bytesSent;
  private boolean ended;
  private @Nullable Scope request;
  private @Nullable Thread speaker;

  SpokenRoute(Chunk route, OutputBuffer output) {
    this.route = route;
    this.output = output;
  }

  String id() {
    return route.streamId();
  }

  /// Makes one request, unless the route has ended. A failure ends the route.
  void speak(SegmentSynthesizer.Engine engine, String segment, Scope scope)
      throws InterruptedException {
    Chunk.Failure failure = null;
    try (Scope child = scope.child()) {
      synchronized (output) {
        if (ended) {
          return;
        }
        request = child;
        speaker = Thread.currentThread();
      }
      SegmentSynthesizer.speak(engine, segment, child, this::append);
    } catch (InterruptedException e) {
      failure = Chunk.Failure.INTERRUPTED;
    } catch (RuntimeException e) {
      failure = Transforms.failure(e, scope).failure();
    }
    synchronized (output) {
      request = null;
      speaker = null;
      Thread.interrupted(); // It was meant for this request, unless the scope is cancelled too.
    }
    if (scope.isCancelled()) {
      throw new InterruptedException();
    }
    if (failure != null) {
      end(failure);
    }
  }

  /// Sends the one EOS, and cancels a request in progress. Repeats do nothing.
  void end(Chunk.@Nullable Failure failure) {
    synchronized (output) {
      if (ended) {
        return;
      }
      ended = true;
      Chunk last = route.audio(format == null ? EMPTY_FORMAT : format, new byte[0]);
      last = failure == null ? last.ending() : last.failing(failure);
      output.append(format == null ? last.beginning() : last);
      if (request != null && speaker != null) {
        request.close();
        speaker.interrupt();
      }
    }
  }

  private void append(AudioFormat given, byte[] bytes) {
    synchronized (output) {
      if (ended) {
        return;
      }
      if (format != null && !format.equals(given)) {
        throw new StreamException("The audio changed from " + format + " to " + given);
      }
      SegmentSynthesizer.checkLength(given, bytesSent + bytes.length);
      Chunk chunk = route.audio(given, bytes);
      if (!output.append(format == null ? chunk.beginning() : chunk)) {
        throw new StreamException("The output has ended");
      }
      format = given;
      bytesSent += bytes.length;
    }
  }
}
