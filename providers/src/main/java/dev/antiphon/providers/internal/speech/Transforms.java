package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.text.ErrorRedaction;

/// What every transform does with its scope and its failures.
public final class Transforms {
  private static final System.Logger LOG = System.getLogger(Transforms.class.getName());

  private Transforms() {}

  /// A child scope whose end aborts whichever of the two streams is still open.
  public static Scope scopeFor(Scope parent, ChunkStream input, OutputBuffer output) {
    Scope scope = parent.child();
    scope.own(
        () -> {
          StreamException cancelled = cancelled();
          output.abort(cancelled);
          input.abort(cancelled);
        });
    return scope;
  }

  static StreamException cancelled() {
    return new StreamException("The transform was cancelled", "cancelled", false, null);
  }

  /// Whether the chunk names no route, and so belongs to the current one.
  static boolean isUnnamed(Chunk chunk) {
    return chunk.streamId().isEmpty() || chunk.streamId().equals("audio");
  }

  /// What to report when an engine or a decoder threw. A bug is logged here, with its stack.
  static StreamException failure(RuntimeException thrown, Scope scope) throws InterruptedException {
    if (scope.isCancelled()) {
      throw new InterruptedException();
    }
    if (thrown instanceof StreamException expected) {
      return expected;
    }
    LOG.log(
        System.Logger.Level.ERROR,
        "A speech engine failed",
        ErrorRedaction.withoutMessages(thrown));
    return new StreamException(thrown.toString(), "internal", false, null);
  }
}
