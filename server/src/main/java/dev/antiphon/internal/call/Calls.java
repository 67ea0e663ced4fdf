package dev.antiphon.internal.call;

import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.pacing.Ticker;
import dev.antiphon.media.internal.ring.FramePool;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/// Admits calls, and owns what they share: the slots, the frame pool and the tick.
public final class Calls implements CallGate, AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Calls.class.getName());
  private static final Problem SHED =
      new Problem(Problem.Kind.LIMIT_EXCEEDED, "The server's memory is full. Try again shortly.");

  private final Admission admission;
  private final Shared shared;

  /// With the [System#nanoTime] of each one's admission.
  private final Map<LiveCall, Long> live = new ConcurrentHashMap<>();

  private volatile FactSink.Factory sinks = (_, _, _, _) -> FactSink.NONE;

  record Shared(
      CallLimits limits,
      OpusCodec opus,
      Pipeline.Factory pipelines,
      FramePool frames,
      Ticker ticker) {}

  public Calls(CallLimits limits, OpusCodec opus, Pipeline.Factory pipelines) {
    var ticker = new Ticker(limits.maxCalls());
    admission = new Admission(limits.maxCalls(), this::shedNewest);
    admission.refuseWhile(ticker::isLate);
    admission.refuseWhile(pipelines::isLate);
    var frames = new FramePool(limits.maxCalls() * LiveCall.MAX_FRAMES);
    shared = new Shared(limits, opus, pipelines, frames, ticker);
  }

  @Override
  public Call admit(Account account, Map<String, String> metadata) throws NoRoom {
    CallSecret secret = CallSecret.random();
    return open(new LiveCall.Ticket(secret.callId(), secret, account, takeSlot()), metadata);
  }

  @Override
  public Call readmit(Account account, Map<String, String> metadata, String callId) throws NoRoom {
    Slot slot;
    try {
      slot = takeSlot();
    } catch (NoRoom noRoom) {
      slot = noRoom.reason() == NoRoom.Reason.DRAINING ? null : shareSlotOf(callId);
      if (slot == null) {
        throw noRoom;
      }
    }
    return open(new LiveCall.Ticket(callId, null, account, slot), metadata);
  }

  private Slot takeSlot() throws NoRoom {
    admission.takeSlot();
    return new Slot(admission::releaseSlot);
  }

  private @Nullable Slot shareSlotOf(String callId) {
    for (LiveCall call : live.keySet()) {
      if (call.id().equals(callId) && call.slot().share()) {
        return call.slot();
      }
    }
    return null;
  }

  private Call open(LiveCall.Ticket ticket, Map<String, String> metadata) {
    var call = new LiveCall(shared, ticket, metadata, sinks, live::remove);
    live.put(call, System.nanoTime());
    return call;
  }

  /// The newest have the least to lose. Those that can be resumed stay so.
  private void shedNewest(int count) {
    LOG.log(System.Logger.Level.WARNING, "The heap is full: ending the newest " + count + " calls");
    live.entrySet().stream()
        .filter(each -> !each.getKey().hasEnded())
        .sorted(Map.Entry.<LiveCall, Long>comparingByValue().reversed())
        .limit(count)
        .forEach(each -> each.getKey().end(CallClient.Ending.OVERLOADED, SHED));
  }

  /// Has every later call keep its facts there.
  public void recordIn(FactSink.Factory factory) {
    sinks = factory;
  }

  /// Silences every call and has it record its last facts, leaving it resumable and its socket
  /// open. Returns when all have, or the time is up.
  public void handOver(Duration timeout) throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    live.keySet().forEach(LiveCall::handOver);
    for (LiveCall call : live.keySet()) {
      call.awaitRecorded(deadline);
    }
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

  /// The open calls, and those whose agents are still finishing a tool or `close`.
  public int unfinished() {
    return live.size();
  }

  public int framesOnLoan() {
    return shared.frames().onLoan();
  }

  /// For after the last call has been closed.
  @Override
  public void close() {
    admission.close();
    shared.ticker().close();
    shared.frames().close();
  }
}
