package dev.antiphon.internal.call.runtime;

import dev.antiphon.internal.audio.out.Outbox;
import dev.antiphon.internal.audio.out.Playback;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallObserver;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.core.CallCore;
import dev.antiphon.internal.call.core.CallSetup;
import dev.antiphon.internal.call.core.Effect;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.core.Now;
import java.time.Duration;
import java.util.function.Consumer;

/// Connects a call's core to the real world: samples the clocks for each step, and carries out the
/// step's effects. Call thread only.
final class CoreDriver implements Consumer<Effect> {
  /// A deadline further off is of no use, and would overflow in nanoseconds.
  private static final long LONGEST_WAIT_MILLIS = Duration.ofDays(1).toMillis();

  private final LiveCall call;
  private final CallCore core;
  private final Pipeline pipeline;
  private final Inbox inbox;
  private final Outbox outbox;
  private final Playback playback;
  private final CallObserver observer;
  private long deadlineMillis;

  CoreDriver(
      LiveCall call, CallSetup setup, Pipeline pipeline, CallResources resources, Outbox outbox) {
    this.call = call;
    this.pipeline = pipeline;
    this.outbox = outbox;
    inbox = resources.inbox();
    playback = resources.playback();
    observer = resources.observer();
    core = new CallCore(setup, inbox.coalescing(Input.TurnManagerWoke::new));
  }

  void step(Input input) {
    var now =
        new Now(
            call.millis(),
            playback.playedNanos(),
            playback.sentNanos(),
            pipeline.progress(),
            call.soundMillis());
    deadlineMillis = Math.min(core.step(input, now, this), now.millis() + LONGEST_WAIT_MILLIS);
  }

  /// Takes one input that is waiting, and says whether there was one.
  boolean stepIfReady() {
    Input input = inbox.poll();
    if (input != null) {
      step(input);
    }
    return input != null;
  }

  /// Takes one step, or returns without one if it is woken.
  void stepOrWait() throws InterruptedException {
    if (!stepIfReady() && !inbox.awaitUntil(call.nanoTimeAt(deadlineMillis))) {
      step(Input.TIME_PASSED);
    }
  }

  boolean isFinished() {
    return core.isFinished();
  }

  @Override
  public void accept(Effect effect) {
    switch (effect) {
      case Effect.Send(CallEvent event) -> outbox.post(event);
      case Effect.Observe(Observation observation) -> observer.observe(observation);
      case Effect.PausePlayback(boolean paused) -> playback.pause(paused);
      case Effect.StopPlayback _ -> playback.stop();
      case Effect.EndCall end -> call.end(end.why(), end.problem());
      case Effect.ForStages work -> pipeline.run(work);
    }
  }

  /// Closes the agent and the turn manager, which may be a user's.
  void close() {
    try (core) {
      pipeline.close();
    } catch (RuntimeException e) {
      observer.observe(new Observation.Threw("a plug-in failed to close", e, false));
    }
  }
}
