package dev.antiphon.internal.call.stages.service;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.pacing.TimedStream;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.ReconnectListener;
import org.jspecify.annotations.Nullable;

/// One transform's view of a connection's input, which outlives it.
///
/// A transform that follows a failed one starts in mid-route. Continuous audio is given a new BOS;
/// the rest of a push-to-talk turn is dropped, since its beginning is gone.
final class ResumedInput implements TimedStream, ReconnectListener {
  private final TimedStream input;
  private final boolean pushToTalk;
  private final ReconnectListener reconnects;
  private boolean atBoundary;
  private long given;
  private long used;
  private volatile String lastRouteId = "";

  ResumedInput(
      TimedStream input, boolean atBoundary, boolean pushToTalk, ReconnectListener reconnects) {
    this.input = input;
    this.atBoundary = atBoundary;
    this.pushToTalk = pushToTalk;
    this.reconnects = reconnects;
  }

  /// The route that the transform began last, or empty.
  String lastRouteId() {
    return lastRouteId;
  }

  @Override
  public @Nullable Chunk next() throws InterruptedException {
    Chunk chunk = input.next();
    while (chunk != null && !atBoundary && !chunk.bos()) {
      boolean resumes = !pushToTalk && chunk.part() instanceof Chunk.Audio;
      chunk = resumes ? chunk.beginning() : input.next();
    }
    if (chunk != null && chunk.bos()) {
      atBoundary |= pushToTalk || chunk.part() instanceof Chunk.Audio;
      lastRouteId = chunk.streamId();
    }
    given += chunk == null ? 0 : 1;
    return chunk;
  }

  @Override
  public void used() {
    used++;
  }

  /// Once the transform has ended: how many chunks it had only read ahead.
  long unused() {
    return given - used;
  }

  @Override
  public long arrivalNanos() {
    return input.arrivalNanos();
  }

  @Override
  public void reconnected(Failure cause) {
    reconnects.reconnected(cause);
  }

  /// Does nothing: the transform's scope interrupts its reader, and the next one needs the rest.
  @Override
  public void abort(StreamException cause) {}
}
