package dev.antiphon.internal.call.runtime;

import dev.antiphon.internal.audio.out.Outbox;
import dev.antiphon.internal.audio.out.Playback;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.core.CallCore;
import dev.antiphon.internal.call.core.CallSetup;
import dev.antiphon.internal.call.core.Effect;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.core.Now;
import dev.antiphon.internal.call.core.ToolRuns;
import dev.antiphon.media.Scope;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/// The call thread, which connects the core to the real world. It starts the pipeline, and steps
/// the core and carries out its effects until the call has ended. Then it stays for the results of
/// running tools and for the agent's `close`.
final class CallThread {
  private static final System.Logger LOG = System.getLogger(CallThread.class.getName());
  private static final Duration START_TIMEOUT = Duration.ofSeconds(30);

  /// A tool's time, and a moment to hand over its result.
  private static final Duration TOOLS_TIMEOUT = ToolRuns.AFTER_CALL.plusSeconds(1);

  /// A deadline further off is of no use, and would overflow in nanoseconds.
  private static final long LONGEST_WAIT_MILLIS = Duration.ofDays(1).toMillis();

  private final LiveCall call;
  private final CallResources resources;
  private final Pipeline pipeline;
  private final Outbox outbox;
  private final CallCore core;
  private final Consumer<Effect> effects = this::carryOut;
  private final Thread thread;
  private final CountDownLatch recorded = new CountDownLatch(1);
  private long deadlineMillis;
  private boolean starting = true;
  private volatile boolean finishing;
  private volatile boolean onlyToolsLeft;
  private volatile boolean recordsWanted;

  CallThread(
      LiveCall call, CallSetup setup, CallResources resources, Pipeline pipeline, Outbox outbox) {
    this.call = call;
    this.resources = resources;
    this.pipeline = pipeline;
    this.outbox = outbox;
    core = new CallCore(setup, resources.inbox().coalescing(Input.TurnManagerWoke::new));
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
      step(startPipeline());
      while (!call.hasEnded()) {
        stepOrWait();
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
        resources.scope().close();
        closePlugIns(); // After the tools, which may need what the agent closes.
      }
    }
  }

  /// Takes one step, or returns without one if it is woken.
  private void stepOrWait() throws InterruptedException {
    if (!stepIfReady() && !resources.inbox().awaitUntil(call.nanoTimeAt(deadlineMillis))) {
      step(Input.TIME_PASSED);
    }
  }

  private boolean stepIfReady() {
    Input input = resources.inbox().poll();
    if (input != null) {
      step(input);
    }
    return input != null;
  }

  private void step(Input input) {
    Playback playback = resources.playback();
    var now =
        new Now(
            call.millis(),
            playback.playedNanos(),
            playback.sentNanos(),
            pipeline.progress(),
            call.soundMillis(),
            pipeline.availability());
    deadlineMillis = Math.min(core.step(input, now, effects), now.millis() + LONGEST_WAIT_MILLIS);
  }

  private void carryOut(Effect effect) {
    switch (effect) {
      case Effect.Send(CallEvent event) -> outbox.post(event);
      case Effect.Observe(Observation observation) -> {
        pipeline.observe(observation);
        call.observe(observation);
      }
      case Effect.PausePlayback(boolean paused) -> resources.playback().pause(paused);
      case Effect.StopPlayback _ -> resources.playback().stop();
      case Effect.EndCall end -> call.end(end.why(), end.problem());
      case Effect.ForStages work -> pipeline.run(work);
    }
  }

  /// The agent and the turn manager may be a user's.
  private void closePlugIns() {
    try (core) {
      pipeline.close();
    } catch (RuntimeException e) {
      call.observe(new Observation.Threw("a plug-in failed to close", e, false));
    }
  }

  private void finishRecords() {
    try {
      step(new Input.Ended());
      resources.scope().close();
      while (stepIfReady()) {
        // Tokens that were counted just before the end are among these.
      }
      onlyToolsLeft = true;
      if (recordsWanted) {
        call.endRecords();
      }
      while (!core.isFinished()) {
        stepOrWait();
      }
    } catch (InterruptedException _) {
      // The tools' time is up.
    } finally {
      call.endRecords();
      carryOut(new Effect.Observe(new Observation.Concluded(call.endReason(), core.transcript())));
    }
  }

  private Input.Started startPipeline() throws Exception {
    try (Scope watchdog = resources.scope().child()) {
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
