package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.Chunk;

/// One run of a transform. Its [EventLoop] constructs it and makes every call, on one thread, and
/// no call may block.
///
/// A [StreamException] thrown from any method, timer or posted event ends the transform: open
/// channels get an error EOS, and then the reader gets the exception.
public interface Transform {

  /// Called once, before anything else.
  default void start() {}

  /// Shows each chunk once, as soon as it is read, even if earlier ones still wait. It is for what
  /// must not queue behind audio, such as a cancel. The chunk comes to [#accept] in its turn too.
  default void preview(Chunk chunk) {}

  /// Offers the next input chunk. If the answer is false, the same chunk is offered again after the
  /// next event or timer, and the input backs up behind it.
  boolean accept(Chunk chunk);

  /// The input is closed, and every chunk was accepted. The transform lasts until
  /// [EventLoop#finish].
  void inputEnded();

  /// Called when the loop has nothing more to hand over, for what waits on several things at once.
  default void passEnded() {}
}
