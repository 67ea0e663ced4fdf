package dev.antiphon.media.internal.ring;

import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/// Parks one thread until another has something for it.
///
/// A wake is remembered until the next wait, so the waiter checks its condition, waits, and checks
/// again. Waking a thread that is not parked costs one atomic swap.
///
/// **Threads.** One thread at a time waits; any thread wakes.
public final class Signal {
  private static final Object WOKEN = new Object();

  /// Null when idle, [#WOKEN] when a wake is pending, otherwise the parked thread.
  private final AtomicReference<@Nullable Object> state = new AtomicReference<>();

  public void wake() {
    if (state.getAndSet(WOKEN) instanceof Thread parked) {
      LockSupport.unpark(parked);
    }
  }

  /// Wakes at a [System#nanoTime] deadline, unless the result is cancelled first.
  public Future<?> wakeAt(long deadlineNanos) {
    return DeadlineTimer.schedule(this::wake, deadlineNanos - System.nanoTime());
  }

  /// Waits with no timer, for a thread whose owner interrupts or wakes it at the end.
  public void await() throws InterruptedException {
    park(false, 0);
  }

  /// Waits until a [System#nanoTime] deadline, and says whether a wake came.
  public boolean awaitUntil(long deadlineNanos) throws InterruptedException {
    return park(true, deadlineNanos);
  }

  @SuppressWarnings("ReferenceEquality") // The state is a thread or a marker.
  private boolean park(boolean timed, long deadlineNanos) throws InterruptedException {
    Thread self = Thread.currentThread();
    Future<?> timer = null;
    if (state.compareAndSet(null, self)) {
      while (state.get() == self && !self.isInterrupted()) {
        if (!timed) {
          LockSupport.park(this);
          continue;
        }
        long left = deadlineNanos - System.nanoTime();
        if (left <= 0) {
          break;
        }
        if (!self.isVirtual()) {
          LockSupport.parkNanos(this, left);
        } else if (timer == null) {
          timer = DeadlineTimer.schedule(() -> LockSupport.unpark(self), left);
        } else {
          LockSupport.park(this);
        }
      }
    }
    boolean woken = state.getAndSet(null) == WOKEN;
    if (timer != null) {
      timer.cancel(false);
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return woken;
  }
}
