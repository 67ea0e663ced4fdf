package dev.antiphon.internal.assembly;

import static java.lang.System.Logger.Level.ERROR;

import dev.antiphon.media.internal.ring.Signal;
import dev.antiphon.media.internal.thread.SharedThreads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/// Closes a server that can no longer serve: one of its [SharedThreads] has died, or a check keeps
/// failing.
///
/// **Threads.** A platform thread of its own makes the checks and closes the server. The thread in
/// [#awaitClosed] keeps the deadline for that.
///
/// **When the heap is full.** Nothing between a thread's death and the halt at that deadline
/// allocates, which is why they wait on a monitor.
final class Supervisor implements Thread.UncaughtExceptionHandler {
  private static final System.Logger LOG = System.getLogger(Supervisor.class.getName());
  private static final Runtime RUNTIME = Runtime.getRuntime();

  /// Checks are counted, not timed, so that a process that was suspended does not fail.
  private static final int FAILED_CHECKS = 30;

  /// Large enough for a region of its own, which the collector frees whole.
  private static final int RESERVE_BYTES = 4 << 20;

  private static final long LEAST_FREE_BYTES = Math.min(RUNTIME.maxMemory() / 10, 64 << 20);

  private static final class Check {
    final String problem;
    final BooleanSupplier passes;
    int failures;

    Check(String problem, BooleanSupplier passes) {
      this.problem = problem;
      this.passes = passes;
    }
  }

  private final long periodMillis;
  private final long closeMillis;
  private final Runnable halt;
  private final List<Check> checks = new CopyOnWriteArrayList<>();
  private volatile boolean heartbeat;

  /// The checking thread's own.
  private int checksWithFullHeap;

  // Under this object's lock.
  @SuppressWarnings("UnusedVariable") // It is let go to leave room for flushing the journal.
  private byte @Nullable [] reserve = new byte[RESERVE_BYTES];

  private @Nullable Thread dead;
  private @Nullable Throwable cause;
  private @Nullable String problem;
  private boolean failed;
  private boolean closed;
  private boolean closedAfterFailure;

  /// Notes the death of any shared thread from now until [#serverClosed].
  Supervisor() {
    this(Duration.ofSeconds(1), Duration.ofSeconds(20), () -> RUNTIME.halt(1));
  }

  Supervisor(Duration period, Duration closeTimeout, Runnable halt) {
    periodMillis = period.toMillis();
    closeMillis = closeTimeout.toMillis();
    this.halt = halt;
    require("its heap stays full", this::heapHasRoom);
    require("its virtual threads do not get to run", this::takeHeartbeat);
    SharedThreads.watch(this);
  }

  /// Fails the server, for this reason, once `passes` has been false for about half a minute.
  void require(String reason, BooleanSupplier passes) {
    checks.add(new Check(reason, passes));
  }

  void start(Runnable closeServer) {
    Thread beating = SharedThreads.virtual("antiphon-heartbeat").start(this::beat);
    Thread.ofPlatform()
        .daemon()
        .name("antiphon-supervisor")
        .start(
            () -> {
              try {
                supervise(closeServer);
              } finally {
                beating.interrupt();
              }
            });
  }

  @Override
  public synchronized void uncaughtException(Thread thread, Throwable thrown) {
    if (!failed && !closed) {
      dead = thread;
      cause = thrown;
      fail(null);
    }
  }

  private synchronized void fail(@Nullable String reason) {
    if (!failed && !closed) {
      failed = true;
      problem = reason;
      reserve = null;
      notifyAll();
    }
  }

  synchronized boolean hasFailed() {
    return failed;
  }

  /// For the end of every attempt to close the server. Repeats do nothing.
  void serverClosed() {
    synchronized (this) {
      closed = true;
      reserve = null;
      notifyAll();
    }
    SharedThreads.unwatch(this);
  }

  /// Waits for [#serverClosed]. A failed server that cannot even be closed would keep the process
  /// alive, so that is then halted.
  ///
  /// @throws IllegalStateException if the server failed
  synchronized void awaitClosed() throws InterruptedException {
    while (!closed && !failed) {
      wait();
    }
    if (!failed) {
      return;
    }
    long start = System.nanoTime();
    for (long left = closeMillis; !closedAfterFailure && left > 0; ) {
      wait(left);
      left = closeMillis - (System.nanoTime() - start) / 1_000_000;
    }
    if (!closedAfterFailure) {
      halt.run();
    }
    throw failure();
  }

  private synchronized IllegalStateException failure() {
    String why = dead == null ? problem : "its thread " + dead.getName() + " died";
    return new IllegalStateException("The server stopped, because " + why, cause);
  }

  private void supervise(Runnable closeServer) {
    try {
      while (awaitNextCheck()) {
        check();
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      uncaughtException(Thread.currentThread(), e);
    }
    if (hasFailed()) {
      try {
        IllegalStateException failure = failure();
        LOG.log(ERROR, failure.getMessage(), failure.getCause());
      } finally {
        closeServer.run();
        synchronized (this) {
          closedAfterFailure = true;
          notifyAll();
        }
      }
    }
  }

  @SuppressWarnings("WaitNotInLoop") // The caller loops, and an early check does no harm.
  private synchronized boolean awaitNextCheck() throws InterruptedException {
    if (!closed && !failed) {
      wait(periodMillis);
    }
    return !closed && !failed;
  }

  private void check() {
    for (int i = 0; i < checks.size(); i++) {
      Check check = checks.get(i);
      check.failures = check.passes.getAsBoolean() ? 0 : check.failures + 1;
      if (check.failures == FAILED_CHECKS) {
        fail(check.problem);
      }
    }
    try {
      String adopted = SharedThreads.deadAdopted();
      if (adopted != null) {
        fail("its thread " + adopted + " died");
      }
    } catch (OutOfMemoryError _) {
      // The check of the heap decides whether that lasts.
    }
  }

  private boolean heapHasRoom() {
    long free = RUNTIME.maxMemory() - RUNTIME.totalMemory() + RUNTIME.freeMemory();
    checksWithFullHeap = free < LEAST_FREE_BYTES ? checksWithFullHeap + 1 : 0;
    if (checksWithFullHeap == FAILED_CHECKS / 2) {
      RUNTIME.gc(); // On a quiet server, it may all be garbage.
    }
    return checksWithFullHeap == 0;
  }

  private boolean takeHeartbeat() {
    boolean seen = heartbeat;
    heartbeat = false;
    return seen;
  }

  /// It needs a carrier, the JDK's timer and ours, as every call does.
  private void beat() {
    var neverWoken = new Signal();
    try {
      while (true) {
        Thread.sleep(periodMillis);
        neverWoken.awaitUntil(System.nanoTime() + periodMillis * 1_000_000);
        heartbeat = true;
      }
    } catch (InterruptedException _) {
      // The server has closed.
    }
  }
}
