package dev.antiphon.internal.call;

import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.pacing.Ticker;
import dev.antiphon.media.internal.ring.FramePool;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/// Admits calls, and owns what they share: the slots, the frame pool and the tick.
public final class Calls implements CallGate, AutoCloseable {
  private final Semaphore slots;
  private final Shared shared;

  record Shared(
      CallLimits limits,
      OpusCodec opus,
      Pipeline.Factory pipelines,
      FramePool frames,
      Ticker ticker) {}

  public Calls(CallLimits limits, OpusCodec opus, Pipeline.Factory pipelines) {
    slots = new Semaphore(limits.maxCalls());
    var frames = new FramePool(limits.maxCalls() * LiveCall.MAX_FRAMES);
    shared = new Shared(limits, opus, pipelines, frames, new Ticker(limits.maxCalls()));
  }

  @Override
  public @Nullable Call admit(Map<String, String> metadata) {
    return slots.tryAcquire() ? new LiveCall(shared, metadata, slots::release) : null;
  }

  public boolean hasRoom() {
    return slots.availablePermits() > 0;
  }

  public int active() {
    return shared.limits().maxCalls() - slots.availablePermits();
  }

  public int framesOnLoan() {
    return shared.frames().onLoan();
  }

  /// For after the last call has been closed.
  @Override
  public void close() {
    shared.ticker().close();
    shared.frames().close();
  }
}
