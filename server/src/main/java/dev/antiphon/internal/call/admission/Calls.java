package dev.antiphon.internal.call.admission;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.AudioTap;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallGate;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.CallObserver;
import dev.antiphon.internal.call.CallSecret;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.runtime.LiveCall;
import dev.antiphon.internal.call.runtime.Pipeline;
import dev.antiphon.internal.telemetry.log.CallTag;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.pacing.ProcessorLoad;
import dev.antiphon.media.internal.pacing.Ticker;
import dev.antiphon.media.internal.ring.FramePool;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/// Admits calls, and owns what they share: the slots, the frame pool and the tick.
public final class Calls implements CallGate, AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Calls.class.getName());
  private static final Problem SHED =
      new Problem(Problem.Kind.LIMIT_EXCEEDED, "The server's memory is full. Try again shortly.");

  private record Admitted(Slot slot, long nanoTime) {}

  private final ProcessorLoad load = new ProcessorLoad();
  private final Admission admission;
  private final LiveCall.Shared shared;
  private final Map<LiveCall, Admitted> live = new ConcurrentHashMap<>();

  public Calls(CallLimits limits, OpusCodec opus, Pipeline.Factory pipelines) {
    this(limits, opus, pipelines, AudioTap.Factory.NONE);
  }

  public Calls(
      CallLimits limits, OpusCodec opus, Pipeline.Factory pipelines, AudioTap.Factory taps) {
    var ticker = new Ticker(limits.maxCalls());
    admission = new Admission(limits.maxCalls(), load, taps::isFull, this::shedNewest);
    load.add(ticker.lateness());
    pipelines.join(load);
    taps.join(load);
    var frames = new FramePool(limits.maxCalls() * LiveCall.MAX_FRAMES);
    shared =
        new LiveCall.Shared(
            limits,
            opus,
            pipelines,
            frames,
            ticker,
            taps,
            new CopyOnWriteArrayList<>(),
            new CopyOnWriteArrayList<>());
  }

  /// Has every later call observed by one of these.
  public void observeWith(CallObserver.Factory observers) {
    shared.observers().add(observers);
  }

  /// Like [#observeWith], but a resumed call goes on in the journal that it came from.
  public void recordIn(CallObserver.Factory journal) {
    shared.journals().add(journal);
  }

  @Override
  public Call admit(Account account, Map<String, String> metadata) throws NoRoom {
    CallSecret secret = CallSecret.random();
    return open(secret.callId(), secret, account, takeSlot(), metadata);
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
    return open(callId, null, account, slot, metadata);
  }

  private Slot takeSlot() throws NoRoom {
    admission.takeSlot();
    return new Slot(admission::releaseSlot);
  }

  private @Nullable Slot shareSlotOf(String callId) {
    for (Map.Entry<LiveCall, Admitted> each : live.entrySet()) {
      if (each.getKey().id().equals(callId) && each.getValue().slot().share()) {
        return each.getValue().slot();
      }
    }
    return null;
  }

  private Call open(
      String id,
      @Nullable CallSecret secret,
      Account account,
      Slot slot,
      Map<String, String> metadata) {
    CallTag.set(id);
    var ticket = new LiveCall.Ticket(id, secret, account, slot::release);
    var call = new LiveCall(shared, ticket, metadata, live::remove);
    live.put(call, new Admitted(slot, System.nanoTime()));
    return call;
  }

  /// The newest have the least to lose. Those that can be resumed stay so.
  private void shedNewest(int count) {
    LOG.log(System.Logger.Level.WARNING, "The heap is full: ending the newest " + count + " calls");
    live.entrySet().stream()
        .filter(each -> !each.getKey().hasEnded())
        .sorted((a, b) -> Long.compare(b.getValue().nanoTime(), a.getValue().nanoTime()))
        .limit(count)
        .forEach(each -> each.getKey().end(CallClient.Ending.OVERLOADED, SHED));
  }

  /// Silences every call and has it make its last records, leaving it resumable and its socket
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

  /// New calls are refused while any work that is added to this runs late.
  public ProcessorLoad load() {
    return load;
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

  /// The frames and cues in all calls' output rings.
  public int queuedFrames() {
    return live.keySet().stream().mapToInt(LiveCall::queuedFrames).sum();
  }

  /// For after the last call has been closed.
  @Override
  public void close() {
    admission.close();
    shared.ticker().close();
    shared.frames().close();
  }
}
