package dev.antiphon.internal.call.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.CallClient.Ending;
import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.KeptRecords;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.NullSource;

/// What an agent may still do once its call has ended.
class FinishingTest {
  private static final Duration BRIEF = Duration.ofMillis(50);

  @AutoClose private final TestCalls server = new TestCalls();
  private final KeptRecords kept = new KeptRecords(server.calls());
  private final List<String> steps = new CopyOnWriteArrayList<>();
  private final CountDownLatch mayReturn = new CountDownLatch(1);

  private void awaitStep(String step) throws InterruptedException {
    Eventually.until(step, () -> steps.contains(step));
  }

  private Agent closingWith(Runnable close) {
    return new Agent() {
      @Override
      public void respond(Prompt prompt, Reply reply) {
        reply.callTool(new Message.ToolCall("1", "book", "{}"));
      }

      @Override
      public void close() {
        close.run();
      }
    };
  }

  private TestCaller startBooking() throws InterruptedException {
    Tool book =
        Tool.of(
            "book",
            "Books.",
            _ -> {
              steps.add("booking");
              mayReturn.await();
              steps.add("booked");
              return "Table 4";
            });
    server.agent(closingWith(() -> steps.add("closed")).withTools(book));
    var caller = new TestCaller(server, null);
    caller.askForResponse();
    awaitStep("booking");
    return caller;
  }

  @Test
  void aResumeDoesNotWaitForTheToolWhichStillFinishes() throws Exception {
    TestCaller caller = startBooking();
    caller.close();

    caller.call().end(Ending.TAKEN_OVER, null);

    assertThat(kept.awaitEnd()).isEqualTo("disconnected");
    assertThat(kept.of("tool_call")).hasSize(1);
    mayReturn.countDown();
    awaitStep("closed");
    assertThat(steps).containsExactly("booking", "booked", "closed");
  }

  /// With no ending, the client hangs up.
  @ParameterizedTest
  @NullSource
  @EnumSource(names = "EXPIRED")
  void aRunningToolFinishesAndIsRecordedBeforeTheAgentCloses(Ending ending) throws Exception {
    TestCaller caller = startBooking();

    if (ending != null) {
      caller.call().end(ending, null);
    }
    hangUp(caller, Duration.ofMinutes(1));
    assertThat(server.calls().active()).as("the slot is free meanwhile").isZero();
    mayReturn.countDown();

    awaitStep("closed");
    assertThat(steps).containsExactly("booking", "booked", "closed");
    assertThat(kept.of("tool_result", "output")).containsExactly("Table 4");
  }

  @Test
  void aCloseThatPassesItsDeadlineIsInterrupted() throws Exception {
    server.agent(
        closingWith(
            () -> {
              try {
                mayReturn.await();
              } catch (InterruptedException _) {
                steps.add("interrupted");
              }
            }));
    var caller = new TestCaller(server, null);
    caller.settle();

    hangUp(caller, BRIEF);

    awaitStep("interrupted");
  }

  private static void hangUp(TestCaller caller, Duration closeTimeout) {
    ((LiveCall) caller.call()).close(closeTimeout);
  }
}
