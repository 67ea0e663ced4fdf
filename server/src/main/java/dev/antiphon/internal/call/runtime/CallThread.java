package dev.antiphon.internal.call.runtime;

import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.core.ToolRuns;
import dev.antiphon.media.Scope;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/// The call thread. It starts the pipeline, steps the core until the call has ended, and then stays
/// for the results of running tools and for the agent's `close`.
final class CallThread {
  private static final System.Logger LOG = System.getLogger(CallThread.class.getName());
  private static final Duration START_TIMEOUT = Duration.ofSeconds(30);

  /// A tool's time, and a moment to hand over its result.
  private static final Duration TOOLS_TIMEOUT = ToolRuns.TIMEOUT.plusSeconds(1);

  private final LiveCall call;
  private final CoreDriver core;
  private final Pipeline pipeline;
  private final Scope work;
  private final Thread thread;
  private final CountDownLatch recorded = new CountDownLatch(1);
  private boolean starting = true;
  private volatile boolean finishing;
  private volatile boolean onlyToolsLeft;
  private volatile boolean recordsWanted;

  /// @param work the scope of the call's providers and agent
  CallThread(LiveCall call, CoreDriver core, Pipeline pipeline, Scope work) {
    this.call = call;
    this.core = core;
    this.pipeline = pipeline;
    this.work = work;
    thread = Thread.ofVirtual().name(call.id()).unstarted(this::run);
  }

  void start() {
    thread.start();
  }

  boolean join(Duration timeout) throws InterruptedException {
    return thread.join(timeout);
  }

  /// Any thread: has the records end without the results of running tools, since another connection
  /// waits for them. The tools go on.
  void endRecordsEarly() {
    recordsWanted = true;
    if (onlyToolsLeft) {
      call.endRecords();
    }
  }

  /// Any thread: whether only the agent's tools and its `close` are left.
  boolean isFinishing() {
    return finishing;
  }

  /// Waits for those, and interrupts a `close` that takes longer than `closeTimeout`.
  void awaitFinish(Duration closeTimeout) throws InterruptedException {
    var _ = recorded.await(TOOLS_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
    if (!thread.join(closeTimeout)) {
      LOG.log(
          Level.WARNING,
          "%s: the agent did not close in %d s, and is interrupted"
              .formatted(call.id(), closeTimeout.toSeconds()));
      thread.interrupt();
    }
  }

  private void run() {
    try {
      core.step(startPipeline());
      while (!call.hasEnded()) {
        core.stepOrWait();
      }
    } catch (Throwable e) {
      if (!call.hasEnded()) {
        call.threadDied(thread, e);
      }
    } finally {
      finishing = true;
      try {
        finishRecords();
      } finally {
        recorded.countDown();
        work.close();
        core.close(); // After the tools, which may need what the agent closes.
      }
    }
  }

  private void finishRecords() {
    try {
      core.step(new Input.Ended());
      work.close();
      while (core.stepIfReady()) {
        // Tokens that were counted just before the end are among these.
      }
      onlyToolsLeft = true;
      if (recordsWanted) {
        call.endRecords();
      }
      while (!core.isFinished()) {
        core.stepOrWait();
      }
    } catch (InterruptedException _) {
      // The tools' time is up.
    } finally {
      call.endRecords();
    }
  }

  private Input.Started startPipeline() throws Exception {
    try (Scope watchdog = work.child()) {
      watchdog.fork(
          call.id() + "-start-deadline",
          () -> {
            Thread.sleep(START_TIMEOUT);
            interruptIfStarting();
          });
      return pipeline.start();
    } finally {
      finishStarting();
    }
  }

  private synchronized void finishStarting() {
    starting = false;
    Thread.interrupted();
  }

  /// Any thread: interrupts an agent's factory, but not its tools or its `close`.
  synchronized void interruptIfStarting() {
    if (starting) {
      thread.interrupt();
    }
  }
}
