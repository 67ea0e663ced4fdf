package dev.antiphon.gatling;

import static io.gatling.javaapi.core.CoreDsl.exec;
import static io.gatling.javaapi.core.CoreDsl.pause;
import static io.gatling.javaapi.core.CoreDsl.rampUsers;
import static io.gatling.javaapi.core.CoreDsl.scenario;

import io.gatling.javaapi.core.ChainBuilder;
import io.gatling.javaapi.core.Simulation;
import java.time.Duration;

/// Short calls that end at every stage of a turn. Afterwards no slot may be missing.
public final class ChurnSimulation extends Simulation {
  private static final int CALLS_A_ROUND = 4;

  /// About how long they take.
  private static final Duration ROUND = Duration.ofSeconds(9);

  private final Callers callers = new Callers(Plan.CHURN);

  public ChurnSimulation() {
    Load load = callers.load;
    int rounds = (int) Math.max(1, load.length().dividedBy(ROUND));
    var churn =
        scenario("callers")
            .repeat(rounds)
            .on(
                call(pause(Duration.ZERO)),
                call(callers.speakUntil(Turn::isHalfSaid)),
                call(callers.speakUntilAnswered()),
                call(callers.wholeTurn()));
    long dials = (1L + (long) CALLS_A_ROUND * rounds) * load.calls();

    setUp(
            churn
                .injectOpen(rampUsers(load.calls()).during(ROUND.dividedBy(2)))
                .andThen(callers.afterwards()))
        .protocols(callers.protocol())
        .maxDuration(load.limit().plus(load.length()))
        .assertions(callers.assertions(dials, 1));
  }

  private ChainBuilder call(ChainBuilder talk) {
    return exec(callers.dial(), talk, callers.hangUp(), pause(Callers.BETWEEN_CALLS));
  }
}
