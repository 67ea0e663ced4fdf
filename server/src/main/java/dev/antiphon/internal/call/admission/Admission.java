package dev.antiphon.internal.call.admission;

import static dev.antiphon.internal.call.NoRoom.Reason.DRAINING;
import static dev.antiphon.internal.call.NoRoom.Reason.FULL;
import static dev.antiphon.internal.call.NoRoom.Reason.LATE;
import static dev.antiphon.internal.call.NoRoom.Reason.MEMORY;

import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.limits.HeapWatch;
import dev.antiphon.internal.telemetry.log.RepeatedLine;
import dev.antiphon.media.internal.pacing.ProcessorLoad;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/// Decides whether there is room for one more call. Any thread may use it.
final class Admission implements AutoCloseable {
  /// @param why for the log, with a place for the number of open calls
  private record Refusal(NoRoom.Reason reason, String why) {}

  private final int maxCalls;
  private final BooleanSupplier recorderIsFull;
  private final ProcessorLoad load;
  private final GrowthLimit growth =
      new GrowthLimit(Runtime.getRuntime().availableProcessors(), System.nanoTime());
  private final RepeatedLine log = new RepeatedLine(Admission.class);
  private final HeapWatch heap;

  private volatile boolean stopped;

  /// @param shed ends that many calls, when they no longer fit in the heap
  Admission(int maxCalls, ProcessorLoad load, BooleanSupplier recorderIsFull, IntConsumer shed) {
    this.maxCalls = maxCalls;
    this.load = load;
    this.recorderIsFull = recorderIsFull;
    heap = new HeapWatch(this::active, shed);
  }

  void stop() {
    stopped = true;
  }

  /// May wait for a measurement of the heap.
  void takeSlot() throws NoRoom {
    requireRoom(); // Callers share that wait here, and would queue for it under the lock.
    synchronized (this) {
      requireRoom();
      growth.open(System.nanoTime());
      heap.callOpened();
    }
  }

  private void requireRoom() throws NoRoom {
    if (stopped) {
      throw new NoRoom(DRAINING);
    }
    Refusal refusal = refusal();
    if (refusal != null) {
      log.warn("Refusing new calls: " + refusal.why().formatted(active()));
      throw new NoRoom(refusal.reason());
    }
  }

  boolean hasRoom() {
    return !stopped && refusal() == null;
  }

  private @Nullable Refusal refusal() {
    if (load.isLate()) {
      return new Refusal(LATE, "the processor is not keeping up with the %s that are open");
    }
    if (recorderIsFull.getAsBoolean()) {
      return new Refusal(MEMORY, "recording more than %s needs more heap");
    }
    if (active() >= maxCalls) {
      return new Refusal(FULL, "all %s of VOICEAGENT_MAX_CALLS are open");
    }
    if (!heap.hasRoom()) {
      return new Refusal(MEMORY, "the %s that are open nearly fill the heap");
    }
    if (!growth.hasRoom(load.isBehind(), System.nanoTime())) {
      return new Refusal(LATE, "the cost of the newest of the %s that are open has yet to show");
    }
    return null;
  }

  void releaseSlot() {
    growth.close(System.nanoTime());
  }

  int active() {
    return growth.openCalls();
  }

  @Override
  public void close() {
    heap.close();
  }
}
