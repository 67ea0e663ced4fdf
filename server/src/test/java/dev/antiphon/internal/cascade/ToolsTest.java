package dev.antiphon.internal.cascade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.CallEvent.FunctionCalled;
import dev.antiphon.internal.call.CallEvent.MessageDone;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.CallEvent.ResponseCreated;
import dev.antiphon.internal.call.CallEvent.ResponseDone;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.testing.KeptRecords;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ToolsTest {
  private static final Message.ToolCall BOOK = new Message.ToolCall("call_1", "book", "{\"n\":6}");

  private final TestCalls server = new TestCalls();
  private final BlockingQueue<Prompt> prompts = new LinkedBlockingQueue<>();

  /// Books unless its prompt shows a booking, and then says the result.
  private final Agent booker =
      (prompt, reply) -> {
        prompts.add(prompt);
        var result =
            prompt.messages().stream().filter(Message.ToolResult.class::isInstance).findAny();
        if (result.isPresent()) {
          reply.say("Result " + ((Message.ToolResult) result.get()).output());
        } else {
          reply.say("One moment");
          reply.callTool(BOOK);
        }
      };

  @AfterEach
  void close() {
    server.close();
  }

  @Test
  void thePreambleIsSpokenWhileAServerToolRuns() throws Exception {
    var heard = new CountDownLatch(1);
    server.agent(
        booker.withTools(
            Tool.of(
                "book",
                "Books.",
                arguments -> {
                  heard.await();
                  return "for " + arguments.length();
                })));
    try (var caller = new TestCaller(server, null)) {
      caller.askForResponse();
      caller.await(TestCaller.Audio.class);
      heard.countDown();
      assertThat(caller.await(MessageDone.class).item().text())
          .isEqualTo("One moment Result for 7");
      assertThat(caller.story()).doesNotContain("FunctionCalled");
    }
  }

  @Test
  void aToolOutlivesABargeInAndRunsOnce() throws Exception {
    var kept = new KeptRecords(server.calls());
    var runs = new AtomicInteger();
    var started = new CountDownLatch(1);
    var release = new CountDownLatch(1);
    server.agent(
        booker.withTools(
            Tool.of(
                "book",
                "Books.",
                _ -> {
                  runs.incrementAndGet();
                  started.countDown();
                  release.await();
                  return "booked";
                })));
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.takeTurn();
      started.await();
      caller.speak(500);
      assertThat(caller.await(ResponseDone.class).outcome()).isEqualTo(Outcome.INTERRUPTED);
      release.countDown();
      kept.await("tool_result", 1); // The silence comes faster than real time.
      caller.stayQuiet(700);

      assertThat(caller.await(MessageDone.class).item().text()).isEqualTo("Result booked");
      assertThat(runs).hasValue(1);
    }
  }

  @Test
  void aToolsErrorGoesToTheAgent() throws Exception {
    server.agent(
        booker.withTools(
            Tool.of(
                "book",
                "Books.",
                _ -> {
                  throw new IOException("No \"tables\"");
                })));
    try (var caller = new TestCaller(server, null)) {
      caller.askForResponse();
      assertThat(caller.await(ResponseDone.class).outcome()).isEqualTo(Outcome.COMPLETED);
      assertThat(List.copyOf(prompts).getLast().messages().getLast())
          .isEqualTo(new Message.ToolResult("call_1", "{\"error\":\"No \\\"tables\\\"\"}"));
    }
  }

  @Test
  void anAgentThatCallsToolsForEverFails() throws Exception {
    server.agent((_, reply) -> reply.callTool(BOOK));
    try (var caller = new TestCaller(server, null)) {
      caller.askForResponse();
      assertThat(caller.await(ResponseDone.class).problem().message()).contains("tool_limit");
    }
  }

  @Test
  void aClientToolDoesNotWaitForThePreambleButItsAnswerDoes() throws Exception {
    var finishPreamble = new CountDownLatch(1);
    server.agent(booker);
    server.synthesizer =
        (text, scope, out) -> {
          TestCalls.speaking(100).speak(text, scope, out);
          finishPreamble.await();
        };
    var withTool = TestCaller.reply(true, List.of(new Tool.Spec("book", "Books.", "{}")));
    try (var caller = new TestCaller(server, null)) {
      caller.submit(new Command.Respond(withTool, false, null, null));
      assertThat(caller.await(FunctionCalled.class).part().outputIndex()).isEqualTo(1);
      caller.add(new Item.FunctionOutput("out", "call_1", "booked"));
      caller.askForResponse();

      prompts.remove();
      assertThat(prompts.poll(30, TimeUnit.SECONDS).messages())
          .containsExactly(
              new Message.Assistant("One moment", false),
              BOOK,
              new Message.ToolResult("call_1", "booked"));
      assertThat(caller.all(ResponseCreated.class)).hasSize(1);
      finishPreamble.countDown();
      assertThat(caller.await(ResponseDone.class).output()).hasSize(2);
      caller.await(ResponseCreated.class);
      assertThat(caller.await(MessageDone.class).item().text()).isEqualTo("Result booked");
    }
  }
}
