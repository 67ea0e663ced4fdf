package dev.antiphon.internal.cascade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.CallEvent.ResponseCreated;
import dev.antiphon.internal.call.CallEvent.ResponseDone;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnCoordinator;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Some clients cancel the reply when they are told of speech. The coordinator tells them only as
/// it yields, so their cancel can arrive after the next response has started. LiveKit sends two.
class LateCancelTest {
  @ParameterizedTest(name = "{0} of: {1}")
  @CsvSource({
    "1, unnamed, COMPLETED",
    "2, unnamed, COMPLETED",
    "1, named, CANCELLED",
    "1, button, CANCELLED"
  })
  void unnamedCancelsAreForTheResponseThatJustYielded(int cancels, String kind, Outcome outcome)
      throws Exception {
    Optional<Outcome> inTime = Optional.empty();
    for (int tries = 0; inTime.isEmpty() && tries < 50; tries++) {
      inTime = cancelAfterABargeIn(cancels, kind);
    }
    assertThat(inTime).contains(outcome);
  }

  /// Returns how the answer ended, or nothing if the cancels took longer than the window.
  private static Optional<Outcome> cancelAfterABargeIn(int cancels, String kind) throws Exception {
    var limits = new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ZERO);
    var cancelled = new CountDownLatch(1);
    try (var server =
        new TestCalls(limits, TurnCoordinator.builder().build(), Duration.ofMinutes(1))) {
      server.recognizer = (_, _) -> "What time is it?";
      server.agent(
          (_, reply) -> {
            reply.say("One moment. Let me look. ");
            cancelled.await();
          });
      try (var caller = new TestCaller(server, new TurnDetection.Semantic(0, true, true))) {
        caller.takeTurn();
        caller.await(TestCaller.Audio.class);
        long began = System.nanoTime();
        caller.takeTurn();
        String answer = caller.await(ResponseCreated.class).responseId();
        for (int i = 0; i < cancels; i++) {
          caller.submit(
              kind.equals("button")
                  ? new Command.StopReply()
                  : new Command.Cancel(kind.equals("named") ? answer : null));
        }
        caller.settle();
        cancelled.countDown();
        if (Duration.ofNanos(System.nanoTime() - began).toMillis() >= 500) {
          return Optional.empty();
        }

        return Optional.of(caller.await(ResponseDone.class).outcome());
      }
    }
  }
}
