package dev.antiphon.internal.cascade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallEvent.Decided;
import dev.antiphon.internal.call.CallEvent.ResponseDone;
import dev.antiphon.internal.call.CallEvent.SpeechStarted;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnCoordinator;
import dev.antiphon.turn.TurnSnapshot;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/// What the client is told of a sound that began during a response and is undecided at its end.
class HoldBackTest {
  private final CountDownLatch lastSentence = new CountDownLatch(1);
  private final CountDownLatch transcript = new CountDownLatch(1);
  private final TestCalls server =
      new TestCalls(
          new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ZERO),
          TurnCoordinator.builder()
              .pauseDelay(Duration.ofMinutes(1))
              .incompleteWait(Duration.ofMinutes(1))
              .build(),
          Duration.ofMinutes(1));
  private TestCaller caller;

  @BeforeEach
  void soundOverAResponse() throws Exception {
    server.agent((_, reply) -> reply.say("Here it is. That is all."));
    server.synthesizer =
        (text, scope, out) -> {
          if (text.contains("all")) {
            lastSentence.await();
          }
          TestCalls.speaking(40).speak(text, scope, out);
        };
    server.recognizer =
        (_, _) -> {
          transcript.await();
          return "";
        };
    caller = new TestCaller(server, new TurnDetection.Semantic(0, true, true));
    caller.askForResponse();
    caller.await(TestCaller.Audio.class);
    caller.speak(200);
    caller.await(Decided.class, decided -> decided.action().equals("open"));
  }

  @AfterEach
  void hangUp() {
    caller.close();
    server.close();
  }

  @Test
  void aSoundThatComesToNothingIsNeverMentioned() throws Exception {
    caller.stayQuiet(400);
    lastSentence.countDown();
    caller.await(ResponseDone.class);
    caller.await(
        CallEvent.FloorChanged.class, it -> it.snapshot().state() == TurnSnapshot.State.LISTEN);
    transcript.countDown();

    caller.await(Decided.class, decided -> decided.action().equals("discard"));
    caller.settle();
    assertThat(caller.all(SpeechStarted.class)).isEmpty();
  }

  @Test
  void speechThatGoesOnIsMentionedBeforeItStops() throws Exception {
    lastSentence.countDown();
    caller.await(ResponseDone.class);
    for (int i = 0; i < 1_000 && caller.all(SpeechStarted.class).isEmpty(); i++) {
      caller.speak(20);
      Thread.sleep(20);
    }

    assertThat(caller.all(SpeechStarted.class)).hasSize(1);
    assertThat(caller.all(CallEvent.SpeechStopped.class)).isEmpty();
  }
}
