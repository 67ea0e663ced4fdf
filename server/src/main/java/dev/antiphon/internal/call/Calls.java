package dev.antiphon.internal.call;

import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.pacing.Ticker;
import dev.antiphon.media.internal.ring.FramePool;
import java.util.Map;
import java.util.function.BooleanSupplier;

/// Admits calls, and owns what they share: the slots, the frame pool and the tick.
public final class Calls implements CallGate, AutoCloseable {
  private final Admission admission;
  private final Shared shared;

  record Shared(
      CallLimits limits,
      OpusCodec opus,
      Pipeline.Factory pipelines,
      FramePool frames,
      Ticker ticker) {}

  public Calls(CallLimits limits, OpusCodec opus, Pipeline.Factory pipelines) {
    var ticker = new Ticker(limits.maxCalls());
    admission = new Admission(limits.maxCalls());
    admission.refuseWhile(ticker::isLate);
    admission.refuseWhile(pipelines::isLate);
    var frames = new FramePool(limits.maxCalls() * LiveCall.MAX_FRAMES);
    shared = new Shared(limits, opus, pipelines, frames, ticker);
  }

  @Override
  public Call admit(Account account, Map<String, String> metadata) throws NoRoom {
    admission.takeSlot();
    return new LiveCall(shared, metadata, admission::releaseSlot);
  }

  /// Refuses every new call from now on.
  public void stopAdmitting() {
    admission.stop();
  }

  /// Adds a sign of overload that calls cannot see for themselves.
  public void refuseWhile(BooleanSupplier late) {
    admission.refuseWhile(late);
  }

  public boolean hasRoom() {
    return admission.hasRoom();
  }

  public int active() {
    return admission.active();
  }

  public Ticker ticker() {
    return shared.ticker();
  }

  public FramePool frames() {
    return shared.frames();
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
