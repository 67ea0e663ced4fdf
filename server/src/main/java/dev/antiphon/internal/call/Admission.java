package dev.antiphon.internal.call;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/// Decides whether there is room for one more call. Any thread may use it.
final class Admission {
  private static final System.Logger LOG = System.getLogger(Admission.class.getName());
  private static final long LOG_EVERY_NANOS = 10_000_000_000L;

  private final int maxCalls;
  private final Semaphore slots;
  private final List<BooleanSupplier> signsOfLateness = new CopyOnWriteArrayList<>();
  private final AtomicLong nextLogNanos = new AtomicLong(System.nanoTime());

  private volatile boolean stopped;

  Admission(int maxCalls) {
    this.maxCalls = maxCalls;
    slots = new Semaphore(maxCalls);
  }

  void refuseWhile(BooleanSupplier late) {
    signsOfLateness.add(late);
  }

  private boolean isLate() {
    return signsOfLateness.stream().anyMatch(BooleanSupplier::getAsBoolean);
  }

  void stop() {
    stopped = true;
  }

  void takeSlot() throws NoRoom {
    if (stopped) {
      throw new NoRoom(NoRoom.Reason.DRAINING);
    }
    if (isLate()) {
      warn("the processor is not keeping up with the " + active() + " that are open");
      throw new NoRoom(NoRoom.Reason.LATE);
    }
    if (!slots.tryAcquire()) {
      warn("all " + maxCalls + " of VOICEAGENT_MAX_CALLS are open");
      throw new NoRoom(NoRoom.Reason.FULL);
    }
  }

  boolean hasRoom() {
    return !stopped && slots.availablePermits() > 0 && !isLate();
  }

  void releaseSlot() {
    slots.release();
  }

  int active() {
    return maxCalls - slots.availablePermits();
  }

  private void warn(String why) {
    long due = nextLogNanos.get();
    long now = System.nanoTime();
    if (now - due >= 0 && nextLogNanos.compareAndSet(due, now + LOG_EVERY_NANOS)) {
      LOG.log(System.Logger.Level.WARNING, "Refusing new calls: " + why);
    }
  }
}
