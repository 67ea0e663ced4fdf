package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.session.SpeechStream;
import dev.antiphon.providers.internal.session.SynthesisSession;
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
      SynthesisSession.Synthesis synthesis = session.start(id(), attempt);
      synthesis.say(segment);
      synthesis.end();
      for (SpeechStream.Part part; (part = synthesis.speech().next()) != null; ) {
        if (part instanceof SpeechStream.Audio audio) {
          append(audio.format(), audio.bytes());
        }
      }
    } catch (StreamException e) {
      if (!scope.isCancelled()) {
        end(e.failure());
      }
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
      if (ended) {
        return;
      }
      if (format != null && !format.equals(given)) {
        throw new StreamException("The audio changed from " + format + " to " + given);
      }
      SegmentSynthesis.checkLength(given, bytesSent + bytes.length);
      Chunk chunk = route.audio(given, bytes);
      if (!output.append(format == null ? chunk.beginning() : chunk)) {
        throw new StreamException("The output has ended");
      }
      format = given;
      bytesSent += bytes.length;
    }
  }
}
