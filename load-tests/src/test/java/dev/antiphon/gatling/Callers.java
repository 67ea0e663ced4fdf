package dev.antiphon.gatling;

import static io.gatling.javaapi.core.CoreDsl.asLongAsDuring;
import static io.gatling.javaapi.core.CoreDsl.atOnceUsers;
import static io.gatling.javaapi.core.CoreDsl.details;
import static io.gatling.javaapi.core.CoreDsl.doIf;
import static io.gatling.javaapi.core.CoreDsl.dummy;
import static io.gatling.javaapi.core.CoreDsl.exec;
import static io.gatling.javaapi.core.CoreDsl.exitHereIfFailed;
import static io.gatling.javaapi.core.CoreDsl.jsonPath;
import static io.gatling.javaapi.core.CoreDsl.nothingFor;
import static io.gatling.javaapi.core.CoreDsl.pause;
import static io.gatling.javaapi.core.CoreDsl.scenario;
import static io.gatling.javaapi.core.CoreDsl.tryMax;
import static io.gatling.javaapi.http.HttpDsl.http;
import static io.gatling.javaapi.http.HttpDsl.ws;

import dev.antiphon.internal.assembly.Server;
import io.gatling.http.action.ws.WsInboundMessage;
import io.gatling.javaapi.core.Assertion;
import io.gatling.javaapi.core.ChainBuilder;
import io.gatling.javaapi.core.PopulationBuilder;
import io.gatling.javaapi.core.Session;
import io.gatling.javaapi.http.HttpProtocolBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/// The steps that the simulations are made of, and the assertions that they share.
///
/// A Gatling user cannot send while it awaits a message, but a microphone stays open during a
/// reply. So a turn collects what has arrived at each frame, and then reports through `dummy`
/// requests, each of which takes as long as the time that it reports.
final class Callers {
  /// For the server to free a slot, and what `Retry-After` asks for.
  static final Duration BETWEEN_CALLS = Duration.ofSeconds(1);

  private static final String DIAL = "dial";
  private static final String GREETING = "session.created";
  private static final String APPEND = "append";
  private static final String FIRST_AUDIO = "first audio";
  private static final String WHOLE_REPLY = "whole reply";
  private static final String HANG_UP = "hang up";
  private static final String FULL_HOUSE = "all calls at once";
  private static final String TURN = "turn";
  private static final String TRIES = "tries";

  final Load load = Load.fromProperties();
  private final Plan plan;

  Callers(Plan plan) {
    this.plan = plan;
  }

  HttpProtocolBuilder protocol() {
    return http.baseUrl("http://127.0.0.1:" + load.port())
        .wsBaseUrl("ws://127.0.0.1:" + load.port())
        .wsUnmatchedInboundMessageBufferSize(1000);
  }

  /// A caller who does not get in gives up, and is then missing from the counts.
  ChainBuilder dial() {
    var greeting = ws.checkTextMessage(GREETING).check(jsonPath("$.type").is(GREETING));
    return tryMax(1 + load.redials(), TRIES)
        .on(
            doIf(user -> user.getInt(TRIES) > 0).then(pause(BETWEEN_CALLS)),
            exec(ws(DIAL).connect(Server.REALTIME_PATH).await(load.deadline()).on(greeting)))
        .exitHereIfFailed();
  }

  ChainBuilder hangUp() {
    return exec(ws(HANG_UP).close());
  }

  /// Speaks the remark, and keeps the microphone open until `enough`.
  ChainBuilder speakUntil(Predicate<Turn> enough) {
    return exec(user -> user.set(TURN, new Turn()))
        .asLongAs(user -> !enough.test(turn(user)) && !isOverdue(turn(user)))
        .on(
            pause(user -> turn(user).microphone.untilNext()),
            // First, because a send discards them.
            exec(ws.processUnmatchedMessages(Callers::receive)),
            exec(ws(APPEND).sendText(user -> turn(user).microphone.next())),
            exitHereIfFailed());
  }

  private boolean isOverdue(Turn turn) {
    return turn.microphone.elapsed().compareTo(load.deadline()) > 0;
  }

  private static Session receive(List<WsInboundMessage> messages, Session user) {
    messages.forEach(message -> turn(user).receive(((WsInboundMessage.Text) message).message()));
    return user;
  }

  private static Turn turn(Session user) {
    return user.get(TURN);
  }

  ChainBuilder speakUntilAnswered() {
    return speakUntil(Turn::hasAudio).exec(firstAudio());
  }

  ChainBuilder wholeTurn() {
    return speakUntil(Turn::isOver)
        .exec(firstAudio())
        .exec(dummy(WHOLE_REPLY, 0).withSuccess(user -> turn(user).heardAllOf(plan.replyMillis())))
        .exitHereIfFailed();
  }

  private static ChainBuilder firstAudio() {
    return exec(
        dummy(FIRST_AUDIO, user -> turn(user).waitMillis())
            .withSuccess(user -> turn(user).hasAudio()));
  }

  /// Holds each caller until all are connected, which shows that the server had a slot for each.
  ChainBuilder awaitAll(AtomicInteger connected) {
    return count(connected)
        .exec(await(() -> connected.get() >= load.calls()))
        .exec(dummy(FULL_HOUSE, 0).withSuccess(_ -> connected.get() >= load.calls()));
  }

  static ChainBuilder count(AtomicInteger passed) {
    return exec(
        user -> {
          passed.incrementAndGet();
          return user;
        });
  }

  ChainBuilder await(BooleanSupplier condition) {
    return asLongAsDuring(_ -> !condition.getAsBoolean(), load.deadline())
        .on(pause(Duration.ofMillis(50)));
  }

  /// New callers who need every slot back, and an answer each.
  PopulationBuilder afterwards() {
    return scenario("afterwards")
        .exec(dial(), awaitAll(new AtomicInteger()), speakUntilAnswered(), hangUp())
        .injectOpen(nothingFor(BETWEEN_CALLS), atOnceUsers(load.calls()));
  }

  /// Every caller was let in, was answered in full and in time, and hung up.
  ///
  /// @param dials how many calls there are
  /// @param fullHouses how often all callers meet in [#awaitAll]
  List<Assertion> assertions(long dials, long fullHouses, Assertion... more) {
    var all = new ArrayList<>(List.of(more));
    all.add(details(GREETING).successfulRequests().count().is(dials));
    all.add(details(HANG_UP).successfulRequests().count().is(dials));
    all.add(details(FULL_HOUSE).successfulRequests().count().is(fullHouses * load.calls()));
    for (String step : List.of(APPEND, FIRST_AUDIO, WHOLE_REPLY)) {
      all.add(details(step).failedRequests().count().is(0L));
    }
    all.add(details(WHOLE_REPLY).successfulRequests().count().gte((long) load.calls()));
    all.add(
        details(FIRST_AUDIO).responseTime().percentile(95).lte((int) load.patience().toMillis()));
    return all;
  }
}
