package dev.antiphon.internal.call.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallClient.Ending;
import dev.antiphon.internal.call.CallEvent.Failed;
import dev.antiphon.internal.call.CallEvent.MessageStarted;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.CallEvent.ResponseCreated;
import dev.antiphon.internal.call.CallEvent.ResponseDone;
import dev.antiphon.internal.call.CallEvent.SpeechStarted;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnManagerProvider;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/// How calls begin, end, and stay out of each other's way.
class CallLifeTest {
  private final TestCalls server = new TestCalls(4);

  @AfterEach
  void close() {
    server.close();
  }

  @Test
  void aClientThatStopsReadingDelaysNeitherItsProviderNorAnotherCall() throws Exception {
    var providerFinished = new CountDownLatch(1);
    server.agents = _ -> (prompt, reply) -> reply.say(prompt.userText());
    server.synthesizer =
        (text, scope, out) -> {
          boolean forTheStalled = text.equals("stalled");
          for (int i = 0; i < (forTheStalled ? 500 : 10); i++) {
            TestCalls.speaking(20).speak(text, scope, out);
          }
          if (forTheStalled) {
            providerFinished.countDown();
          }
        };
    try (var stalled = new TestCaller(server, null);
        var healthy = new TestCaller(server, TestCaller.BY_SILENCE)) {
      stalled.reading.acquire();
      stalled.type("stalled");
      stalled.askForResponse();

      assertThat(providerFinished.await(30, TimeUnit.SECONDS)).isTrue();
      healthy.takeTurn();
      assertThat(healthy.await(ResponseDone.class).outcome()).isEqualTo(Outcome.COMPLETED);
      assertThat(stalled.all(TestCaller.Audio.class).size()).isLessThanOrEqualTo(10);
    }
  }

  @Test
  void hangingUpAtAnyMomentEndsEveryThreadAndReturnsEveryFrameAndSlot() throws Exception {
    var stageThreads = new CopyOnWriteArrayList<Thread>();
    var closes = new AtomicInteger();
    var made = new AtomicInteger();
    server.synthesizer =
        (text, scope, out) -> {
          stageThreads.add(Thread.currentThread());
          TestCalls.speaking(2_000).speak(text, scope, out);
        };
    server.agents =
        _ -> {
          made.incrementAndGet();
          stageThreads.add(Thread.currentThread());
          return new Agent() {
            @Override
            public void respond(Prompt prompt, Reply reply) throws InterruptedException {
              stageThreads.add(Thread.currentThread());
              reply.say("One. Two. Three. ");
              Thread.sleep(60_000);
            }

            @Override
            public void close() {
              closes.incrementAndGet();
            }
          };
        };
    List<Class<?>> moments =
        List.of(
            SpeechStarted.class,
            ResponseCreated.class,
            MessageStarted.class,
            TestCaller.Audio.class);
    for (int i = 0; i < 200; i++) {
      try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
        if (i % 5 < moments.size()) {
          caller.takeTurn();
          caller.await(moments.get(i % 5));
        }
        caller.close();
      }
    }

    assertThat(server.calls().active()).isZero();
    assertThat(server.calls().framesOnLoan()).isZero();
    assertThat(closes).hasValue(made.get());
    for (Thread thread : stageThreads) {
      assertThat(thread.join(Duration.ofSeconds(30))).as(thread.getName()).isTrue();
    }
  }

  @Test
  void aFullServerAdmitsAgainWhenACallThatNeverStartedIsClosed() throws NoRoom {
    List<Call> admitted = List.of(admit(), admit(), admit(), admit());
    assertThatThrownBy(this::admit).isInstanceOf(NoRoom.class);
    admitted.getFirst().close();
    admitted.getFirst().close();
    assertThat(admit()).isNotNull();
    assertThatThrownBy(this::admit).isInstanceOf(NoRoom.class);
  }

  private Call admit() throws NoRoom {
    return server.calls().admit(Account.LOCAL, Map.of());
  }

  @Test
  void anAgentThatCannotBeMadeEndsTheCallWithAnError() throws Exception {
    server.agents =
        _ -> {
          throw new IOException("no database");
        };
    try (var caller = new TestCaller(server, null)) {
      assertThat(caller.await(Failed.class).problem().message()).contains(caller.call().id());
      assertThat(caller.await(Ending.class)).isEqualTo(Ending.FAILED);
    }
  }

  @Test
  void aCallEndsAtItsLengthLimit() throws Exception {
    var limits = new CallLimits(1, Duration.ofMillis(200), Duration.ofMillis(100), Duration.ZERO);
    try (var brief = new TestCalls(limits, TurnManagerProvider.plain(), Duration.ofMinutes(1));
        var caller = new TestCaller(brief, null)) {
      assertThat(caller.await(Failed.class).problem().kind()).isEqualTo(Problem.Kind.CALL_EXPIRED);
      assertThat(caller.await(Ending.class)).isEqualTo(Ending.EXPIRED);
    }
  }
}
