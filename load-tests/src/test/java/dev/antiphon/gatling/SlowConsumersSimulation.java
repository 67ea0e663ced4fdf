package dev.antiphon.gatling;

import static io.gatling.javaapi.core.CoreDsl.asLongAs;
import static io.gatling.javaapi.core.CoreDsl.details;
import static io.gatling.javaapi.core.CoreDsl.doWhile;
import static io.gatling.javaapi.core.CoreDsl.dummy;
import static io.gatling.javaapi.core.CoreDsl.exec;
import static io.gatling.javaapi.core.CoreDsl.pause;
import static io.gatling.javaapi.core.CoreDsl.rampUsers;
import static io.gatling.javaapi.core.CoreDsl.scenario;

import io.gatling.javaapi.core.PopulationBuilder;
import io.gatling.javaapi.core.Session;
import io.gatling.javaapi.core.Simulation;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

/// Callers talk for as long as others, beside them, read nothing or read at half speed.
public final class SlowConsumersSimulation extends Simulation {
  private static final String DROPPED = "dropped for not reading";
  private static final String HALF_SPEED = "whole reply at half speed";
  private static final String CALL = "call";
  private static final Duration JOINING = Duration.ofSeconds(3);

  private final Callers callers = new Callers(Plan.SLOW);
  private final Load load = callers.load;
  private final int slow = ofEachKind(load.calls());
  private final AtomicInteger slowOnesDone = new AtomicInteger();

  public SlowConsumersSimulation() {
    var healthy =
        scenario("callers")
            .exec(
                callers.dial(),
                doWhile(_ -> slowOnesDone.get() < 2 * slow).on(callers.wholeTurn()),
                callers.awaitAll(new AtomicInteger()),
                callers.hangUp());

    setUp(
            healthy.injectOpen(rampUsers(load.calls()).during(JOINING)),
            slowOnes(DROPPED, () -> RawCalls.isDropped(load)),
            slowOnes(HALF_SPEED, () -> RawCalls.hearsAReply(load)))
        .protocols(callers.protocol())
        .maxDuration(load.limit())
        .assertions(
            callers.assertions(
                load.calls(),
                1,
                details(DROPPED).successfulRequests().percent().is(100.0),
                details(HALF_SPEED).successfulRequests().percent().is(100.0)));
  }

  /// A tenth of all the calls, and at least one.
  static int ofEachKind(int healthy) {
    return Math.ceilDiv(healthy, 8);
  }

  /// Each user makes one call after another on a thread of its own, and reports the outcomes.
  private PopulationBuilder slowOnes(String outcome, Callable<Boolean> call) {
    return scenario(outcome)
        .during(load.length(), "calls", false)
        .on(
            exec(user -> user.set(CALL, start(call))),
            asLongAs(user -> !call(user).isDone()).on(pause(Duration.ofMillis(50))),
            exec(dummy(outcome, 0).withSuccess(user -> wentWell(call(user)))),
            pause(Callers.BETWEEN_CALLS))
        .exec(Callers.count(slowOnesDone))
        .injectOpen(rampUsers(slow).during(JOINING));
  }

  private static Future<Boolean> start(Callable<Boolean> call) {
    var task = new FutureTask<>(call);
    Thread.ofVirtual().start(task);
    return task;
  }

  private static Future<Boolean> call(Session user) {
    return user.get(CALL);
  }

  private static boolean wentWell(Future<Boolean> call) {
    if (call.state() == Future.State.FAILED) {
      System.err.println("A slow client failed: " + call.exceptionNow());
      return false;
    }
    return call.resultNow();
  }
}
