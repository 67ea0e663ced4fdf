package dev.antiphon.internal.call;

import dev.antiphon.internal.call.CallClient.Ending;
import dev.antiphon.media.Scope;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/// The call thread. It starts the pipeline, runs the mailbox's tasks and the deadlines until the
/// call has ended, and then records the last facts.
final class CallThread {
  private static final System.Logger LOG = System.getLogger(CallThread.class.getName());
  private static final Duration START_TIMEOUT = Duration.ofSeconds(30);

  /// The call that it runs.
  interface Life {
    boolean hasEnded();

    void end(Ending why, @Nullable Problem problem);

    void threadDied(Thread thread, Throwable cause);

    /// No more facts will come.
    void endRecord();
  }

  /// @param startNanos the zero of the call's clock
  /// @param expiryMillis when the call must end, on that clock
  /// @param resumed whether the call began on an earlier connection
  /// @param owesAnswer whether that connection left a turn unanswered
  record Plan(long startNanos, long expiryMillis, boolean resumed, boolean owesAnswer) {}

  private final Life life;
  private final Plan plan;
  private final CallContext call;
  private final Pipeline pipeline;
  private final Pacer pacer;
  private final Thread thread;
  private final CountDownLatch recorded = new CountDownLatch(1);
  private boolean starting = true;
  private volatile boolean finishing;
  private volatile boolean onlyToolsLeft;
  private volatile boolean recordWanted;

  CallThread(Life life, Plan plan, CallContext call, Pipeline pipeline, Pacer pacer) {
    this.life = life;
    this.plan = plan;
    this.call = call;
    this.pipeline = pipeline;
    this.pacer = pacer;
    thread = Thread.ofVirtual().name(call.id()).unstarted(this::run);
  }

  void start() {
    thread.start();
  }

  /// Any thread: has it notice that the call has ended. That interrupts an agent's factory, but not
  /// its tools or its `close`.
  void stop() {
    call.mailbox().wake();
    interruptIfStarting();
  }

  boolean join(Duration timeout) throws InterruptedException {
    return thread.join(timeout);
  }

  /// Any thread: has the record end without the results of running tools, since another connection
  /// waits for it. The tools go on.
  void endRecordEarly() {
    recordWanted = true;
    if (onlyToolsLeft) {
      life.endRecord();
    }
  }

  /// Any thread: whether only the agent's tools and its `close` are left.
  boolean isFinishing() {
    return finishing;
  }

  /// Waits for those, and interrupts a `close` that takes longer than `closeTimeout`.
  void awaitFinish(Duration closeTimeout) throws InterruptedException {
    var _ = recorded.await(RunningTools.FINISH_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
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
      startPipeline();
      if (plan.owesAnswer()) {
        pipeline.answerResumed();
      }
      loop();
    } catch (Throwable e) {
      if (!life.hasEnded()) {
        life.threadDied(thread, e);
      }
    } finally {
      finishing = true;
      try {
        finishRecord();
      } finally {
        recorded.countDown();
        call.scope().close();
        pipeline.close(); // After the tools, which may need what the agent closes.
      }
    }
  }

  private void finishRecord() {
    try {
      call.conversation().cutOff(pacer.stop());
      call.recorder().close();
      call.scope().close();
      onlyToolsLeft = true;
      if (recordWanted) {
        life.endRecord();
      }
      call.tools().finish();
    } catch (InterruptedException _) {
      // The tools' time is up.
    } finally {
      life.endRecord();
    }
  }

  private void startPipeline() throws Exception {
    try (Scope watchdog = call.scope().child()) {
      watchdog.fork(
          call.id() + "-start-deadline",
          () -> {
            Thread.sleep(START_TIMEOUT);
            interruptIfStarting();
          });
      pipeline.start();
    } finally {
      finishStarting();
    }
  }

  private synchronized void finishStarting() {
    starting = false;
    Thread.interrupted();
  }

  private synchronized void interruptIfStarting() {
    if (starting) {
      thread.interrupt();
    }
  }

  private void loop() throws InterruptedException {
    long expiry = plan.expiryMillis();
    while (!life.hasEnded()) {
      Runnable task = call.mailbox().poll();
      if (task != null) {
        task.run();
      }
      long now = call.millis().getAsLong();
      if (now >= expiry) {
        String limit = plan.resumed() ? "time limit" : "limit of " + expiry / 1000 + " seconds";
        String message = "The call reached its " + limit + ".";
        life.end(Ending.EXPIRED, new Problem(Problem.Kind.CALL_EXPIRED, message));
        return;
      }
      long deadline = Math.min(expiry, pipeline.advance(now));
      deadline = Math.min(deadline, record(now));
      call.mailbox().awaitUntil(plan.startNanos() + deadline * 1_000_000);
    }
  }

  /// Records what time alone has brought about, and returns when it next will.
  private long record(long nowMillis) {
    long deadline = call.recorder().advance(nowMillis);
    long untilHeard = call.conversation().recordHeard();
    if (untilHeard == 0 || call.playback().isFrozen()) {
      return deadline;
    }
    return Math.min(deadline, call.millis().getAsLong() + 1 + Math.ceilDiv(untilHeard, 1_000_000));
  }
}
