package dev.antiphon.gatling;

import static io.gatling.javaapi.core.CoreDsl.doWhile;
import static io.gatling.javaapi.core.CoreDsl.rampUsers;
import static io.gatling.javaapi.core.CoreDsl.scenario;

import io.gatling.javaapi.core.Simulation;
import java.util.concurrent.atomic.AtomicInteger;

/// Callers join one by one, and all keep talking until the last has joined and had a turn.
public final class RampSimulation extends Simulation {
  public RampSimulation() {
    var callers = new Callers(Plan.RAMP);
    Load load = callers.load;
    var started = new AtomicInteger();
    var call =
        scenario("callers")
            .exec(
                Callers.count(started),
                callers.dial(),
                doWhile(_ -> started.get() < load.calls()).on(callers.wholeTurn()),
                callers.wholeTurn(),
                callers.awaitAll(new AtomicInteger()),
                callers.hangUp());

    setUp(call.injectOpen(rampUsers(load.calls()).during(load.length())))
        .protocols(callers.protocol())
        .maxDuration(load.limit())
        .assertions(callers.assertions(load.calls(), 1));
  }
}
