package dev.antiphon.internal.call;

import dev.antiphon.internal.call.CallClient.Ending;
import dev.antiphon.media.Scope;
import java.lang.System.Logger.Level;
import java.time.Duration;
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
  private boolean starting = true;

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

  /// Any thread: has it notice that the call has ended. That interrupts an agent's factory, but
  /// never its `close`.
  void stop() {
    call.mailbox().wake();
    interruptIfStarting();
  }

  boolean join(Duration timeout) throws InterruptedException {
    return thread.join(timeout);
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
        LOG.log(Level.ERROR, call.id() + ": the call failed", e);
        String message =
            "The call failed. The server's log has the cause, under " + call.id() + ".";
        life.end(Ending.FAILED, new Problem(Problem.Kind.INTERNAL, message));
      }
    } finally {
      try {
        call.conversation().cutOff(pacer.stop());
        call.recorder().close();
        life.endRecord();
      } finally {
        call.scope().close();
        pipeline.close();
      }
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
