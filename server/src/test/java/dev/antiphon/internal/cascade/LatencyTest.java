package dev.antiphon.internal.cascade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent.Latency;
import dev.antiphon.internal.call.CallEvent.ResponseDone;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnCoordinator;
import java.time.Duration;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// The bounds hold on a machine of any speed: a part is at least its stage's delay, and together
/// they are no more than the test waited.
class LatencyTest {
  private static final int DELAY_MILLIS = 400;

  private final TestCalls server =
      new TestCalls(
          new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ZERO),
          TurnCoordinator.builder().build(),
          Duration.ofMinutes(1));

  enum Slow {
    RECOGNISER,
    AGENT,
    SYNTHESISER
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private ToLongFunction<Latency> slowDown(Slow stage) {
    return switch (stage) {
      case RECOGNISER -> {
        server.recognizer =
            (_, _) -> {
              Thread.sleep(DELAY_MILLIS);
              return "What time is it?";
            };
        yield Latency::recognition;
      }
      case AGENT -> {
        server.agent(
            (_, reply) -> {
              reply.say("Half a ");
              Thread.sleep(DELAY_MILLIS);
              reply.say("sentence cannot be spoken.");
            });
        yield Latency::agent;
      }
      case SYNTHESISER -> {
        server.synthesizer =
            (text, scope, out) -> {
              Thread.sleep(DELAY_MILLIS);
              TestCalls.speaking(40).speak(text, scope, out);
            };
        yield Latency::synthesis;
      }
    };
  }

  @ParameterizedTest
  @EnumSource
  void aSlowStageShowsInItsOwnPart(Slow stage) throws Exception {
    ToLongFunction<Latency> part = slowDown(stage);
    try (var caller = new TestCaller(server, new TurnDetection.Semantic(0, true, true))) {
      long began = System.nanoTime();
      caller.speak(512);
      caller.stayQuiet(400);
      Latency latency = caller.await(Latency.class);
      long waited = (System.nanoTime() - began) / 1_000_000 + 1;

      assertThat(latency.speechEndMillis()).isBetween(512L, 544L);
      assertThat(latency.detection()).isEqualTo(256);
      assertThat(part.applyAsLong(latency)).isGreaterThan(DELAY_MILLIS / 2);
      assertThat(latency.recognition() + latency.decision() + latency.agent() + latency.synthesis())
          .isLessThanOrEqualTo(waited);
    }
  }

  @Test
  void theWaitAfterAnUnfinishedSentenceIsTheDecisions() throws Exception {
    server.recognizer = (_, _) -> "I would like to";
    try (var caller = new TestCaller(server, new TurnDetection.Semantic(1_000, true, true))) {
      caller.speak(512);
      caller.stayQuiet(400);
      Latency latency = caller.await(Latency.class);

      assertThat(latency.decision()).isPositive();
      assertThat(latency.recognition() + latency.decision()).isGreaterThan(700);
    }
  }

  @Test
  void pushToTalkCountsFromTheCommitAndTypedTextFromItsRequest() throws Exception {
    slowDown(Slow.RECOGNISER);
    server.agent((_, reply) -> reply.say("One. Two."));
    try (var caller = new TestCaller(server, null)) {
      caller.speak(500);
      caller.submit(new Command.CommitInput());
      caller.askForResponse();
      caller.await(ResponseDone.class);
      caller.type("Hello");
      caller.askForResponse();
      caller.await(ResponseDone.class);

      assertThat(caller.all(Latency.class))
          .extracting(Latency::speechEndMillis)
          .containsExactly(500L, null);
      assertThat(caller.all(Latency.class)).extracting(Latency::detection).containsOnly(0L);
      assertThat(caller.all(Latency.class).getLast().recognition()).isZero();
    }
  }
}
