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
  private static final int MAX_SECONDS = 600;

  /// Compressed audio is not decoded to be measured; it is taken to be 320 kbit/s.
  private static final int COMPRESSED_BYTES_A_SECOND = 40_000;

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
      long before;
      synchronized (output) {
        if (ended) {
          return;
        }
        request = child;
        speaker = Thread.currentThread();
        before = bytesSent;
      }
      engine.speak(segment, child, this::append);
      synchronized (output) {
        if (bytesSent == before) {
          failure = new Chunk.Failure("The synthesiser returned no audio", "no_audio", true);
        }
      }
    } catch (InterruptedException e) {
      failure = Chunk.Failure.INTERRUPTED;
    } catch (SegmentSynthesizer.NothingToSay e) {
      failure = null;
    } catch (RuntimeException e) {
      failure = Transforms.failure(e, scope);
    }
    synchronized (output) {
      request = null;
      speaker = null;
      Thread.interrupted(); // Meant for this request. If the transform's, its scope says so too.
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
      if (ended || bytes.length == 0) {
        return;
      }
      if (format != null && !format.equals(given)) {
        throw new StreamException("The audio changed from " + format + " to " + given);
      }
      if (bytesSent + bytes.length > MAX_SECONDS * bytesASecond(given)) {
        throw new StreamException("The speech is over ten minutes long", "too_long", false, null);
      }
      Chunk chunk = route.audio(given, bytes);
      if (!output.append(format == null ? chunk.beginning() : chunk)) {
        throw new StreamException("The output has ended");
      }
      format = given;
      bytesSent += bytes.length;
    }
  }

  private static long bytesASecond(AudioFormat format) {
    return switch (format.encoding()) {
      case PCM, WAV -> 2L * format.rate() * format.channels();
      case PCMU, PCMA -> (long) format.rate() * format.channels();
      case OPUS, OGG_OPUS, MP3 -> COMPRESSED_BYTES_A_SECOND;
    };
  }
}
