package dev.antiphon.gatling;

import static io.gatling.javaapi.core.CoreDsl.atOnceUsers;
import static io.gatling.javaapi.core.CoreDsl.details;
import static io.gatling.javaapi.core.CoreDsl.doWhile;
import static io.gatling.javaapi.core.CoreDsl.pause;
import static io.gatling.javaapi.core.CoreDsl.rampUsers;
import static io.gatling.javaapi.core.CoreDsl.scenario;
import static io.gatling.javaapi.http.HttpDsl.header;
import static io.gatling.javaapi.http.HttpDsl.http;
import static io.gatling.javaapi.http.HttpDsl.status;

import dev.antiphon.internal.assembly.Server;
import io.gatling.javaapi.core.Simulation;
import io.gatling.javaapi.http.HttpRequestActionBuilder;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/// Callers take every slot and talk, while a larger crowd dials all together, once a second.
public final class SpikeSimulation extends Simulation {
  private static final int CROWD_FOR_EACH_SLOT = 5;
  private static final String REFUSAL = "refused with 503 and Retry-After";

  public SpikeSimulation() {
    var callers = new Callers(Plan.SPIKE);
    Load load = callers.load;
    int crowdSize = CROWD_FOR_EACH_SLOT * load.calls();
    int waves = (int) load.length().toSeconds();
    var connected = new AtomicInteger();
    var goneHome = new AtomicInteger();
    var live =
        scenario("callers")
            .exec(
                callers.dial(),
                callers.awaitAll(connected),
                doWhile(_ -> goneHome.get() < crowdSize).on(callers.wholeTurn()),
                callers.hangUp());
    var crowd =
        scenario("crowd")
            .exec(callers.await(() -> connected.get() >= load.calls()))
            .repeat(waves)
            .on(pause(Callers.BETWEEN_CALLS).exec(upgrade(load.deadline())))
            .exec(Callers.count(goneHome));

    setUp(
            live.injectOpen(rampUsers(load.calls()).during(1)).andThen(callers.afterwards()),
            crowd.injectOpen(atOnceUsers(crowdSize)))
        .protocols(callers.protocol())
        .maxDuration(load.limit())
        .assertions(
            callers.assertions(
                2L * load.calls(),
                2,
                details(REFUSAL).successfulRequests().count().is((long) crowdSize * waves)));
  }

  /// By hand, because Gatling's WebSocket client does not show the headers of a refusal.
  private static HttpRequestActionBuilder upgrade(Duration deadline) {
    return http(REFUSAL)
        .get(Server.REALTIME_PATH)
        .header("Connection", "Upgrade")
        .header("Upgrade", "websocket")
        .header("Sec-WebSocket-Version", "13")
        .header("Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ==")
        .requestTimeout(deadline)
        .check(status().is(503), header("Retry-After").transform(Integer::valueOf).gt(0));
  }
}
