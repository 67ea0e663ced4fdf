package dev.antiphon.internal.call.stages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallEvent.MessageDone;
import dev.antiphon.internal.call.CallEvent.ResponseDone;
import dev.antiphon.internal.call.CallMetadata;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/// A real agent and its tools, on their own threads.
class AgentDriverTest {
  private static final Command RESPOND_IN_TEXT =
      new Command.Respond(TestCaller.reply(false, List.of()), false, null, null);

  @AutoClose private final TestCalls server = new TestCalls();
  private final List<Prompt> prompts = new CopyOnWriteArrayList<>();

  @Test
  void anAgentMayWriteFasterThanTheCallReads() throws Exception {
    int pieces = 50_000; // Far more than the inbox holds.
    var callHeld = new CountDownLatch(1);
    var written = new CountDownLatch(1);
    server
        .calls()
        .observeWith(
            (_, _, _, _) ->
                observation -> {
                  if (observation instanceof CallEvent.MessageStarted) { // On the call thread.
                    callHeld.countDown();
                    await(written);
                  }
                });
    server.agent(
        (_, reply) -> {
          reply.say("a");
          await(callHeld);
          for (int i = 0; i < pieces; i++) {
            reply.say("b");
            reply.countTokens(0, 1);
          }
          written.countDown();
        });
    try (var caller = new TestCaller(server, null)) {
      caller.submit(RESPOND_IN_TEXT);

      assertThat(caller.await(ResponseDone.class).outputTokens()).isEqualTo(pieces);
      assertThat(caller.all(CallEvent.MessageDelta.class))
          .map(CallEvent.MessageDelta::text)
          .containsExactly("a", "b".repeat(pieces));
    }
  }

  private static void await(CountDownLatch latch) {
    try {
      assertThat(latch.await(30, TimeUnit.SECONDS)).isTrue();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void anAgentIsAskedForItsToolsOnceForEachReply() throws Exception {
    var asked = new AtomicInteger();
    server.agent(
        new Agent() {
          @Override
          public List<Tool> tools() {
            String edition = "edition " + asked.incrementAndGet();
            return List.of(Tool.of("book", "Books.", _ -> edition));
          }

          @Override
          public void respond(Prompt prompt, Reply reply) {
            bookAndSayTheResult(prompt, reply);
          }
        });
    try (var caller = new TestCaller(server, null)) {
      for (int reply = 1; reply <= 2; reply++) {
        caller.type("Book it");
        caller.submit(RESPOND_IN_TEXT);
        assertThat(caller.await(MessageDone.class).item().text()).isEqualTo("edition " + reply);
      }

      assertThat(asked).hasValue(2);
      assertThat(prompts).hasSize(4).allMatch(prompt -> prompt.tools().size() == 1);
    }
  }

  @Test
  void aToolMayUseTheReplyThatAskedForIt() throws Exception {
    var kept = new AtomicReference<Reply>();
    Tool book =
        Tool.of(
            "book",
            "Books.",
            _ -> {
              kept.get().say("Booking. ");
              return "Cancelled: " + kept.get().isCancelled();
            });
    Agent agent =
        (prompt, reply) -> {
          kept.compareAndSet(null, reply);
          bookAndSayTheResult(prompt, reply);
        };
    server.agent(agent.withTools(book));
    try (var caller = new TestCaller(server, null)) {
      caller.type("Book it");
      caller.submit(RESPOND_IN_TEXT);

      assertThat(caller.await(MessageDone.class).item().text())
          .isEqualTo("Booking. Cancelled: false");
    }
  }

  private void bookAndSayTheResult(Prompt prompt, Reply reply) {
    prompts.add(prompt);
    if (prompt.messages().getLast() instanceof Message.ToolResult result) {
      reply.say(result.output());
    } else {
      reply.callTool(new Message.ToolCall("call_1", "book", "{\"n\":6}"));
    }
  }

  @Test
  void whatAToolThrowsGoesToTheAgent() throws Exception {
    Agent agent = this::bookAndSayTheResult;
    Tool.Handler full =
        arguments -> {
          throw new IOException("No tables for " + arguments);
        };
    server.agent(agent.withTools(Tool.of("book", "Books.", full)));
    try (var caller = new TestCaller(server, null)) {
      caller.type("Book it");
      caller.submit(RESPOND_IN_TEXT);

      assertThat(caller.await(MessageDone.class).item().text())
          .isEqualTo("{\"error\":\"No tables for {\\\"n\\\":6}\"}");
    }
  }

  @Test
  void whatAnAgentThrowsIsNeverQuoted() throws Exception {
    server.agent(
        (_, _) -> {
          throw new IllegalStateException("secret detail");
        });
    try (var caller = new TestCaller(server, null)) {
      caller.askForResponse();

      assertThat(caller.await(ResponseDone.class).problem().kind())
          .isEqualTo(Problem.Kind.AGENT_FAILED);
      assertThat(caller.all(CallEvent.class).toString()).doesNotContain("secret");
    }
  }

  @Test
  void aFactoryThatTurnsATelephoneCallAwayHasItsGreetingSaid() throws Exception {
    server.synthesizer = TestCalls.speaking(20);
    server.agents =
        call -> {
          call.setGreeting("We are closed to " + call.metadata().get("from") + ".");
          call.hangUp();
          return this::bookAndSayTheResult;
        };
    Map<String, String> phone = Map.of(CallMetadata.DIALECT, "twilio", "from", "Ada");
    try (var caller = new TestCaller(server.calls(), phone, null, TestCaller.SPOKEN)) {
      assertThat(caller.await(MessageDone.class).item().text()).isEqualTo("We are closed to Ada.");
      assertThat(caller.await(CallClient.Ending.class)).isEqualTo(CallClient.Ending.AGENT_HUNG_UP);
    }
  }

  @Test
  void anAgentChangesItsInstructionsAndHangsUpInMidCall() throws Exception {
    server.agents =
        call -> {
          call.setInstructions("Speak French.");
          return (prompt, reply) -> {
            reply.say(prompt.instructions());
            if (prompt.instructions().equals("Say goodbye.")) {
              call.hangUp();
            }
            call.setInstructions("Say goodbye.");
          };
        };
    try (var caller = new TestCaller(server, null)) {
      for (String expected : List.of("Speak French.", "Say goodbye.")) {
        caller.submit(RESPOND_IN_TEXT);
        assertThat(caller.await(MessageDone.class).item().text()).isEqualTo(expected);
      }

      assertThat(caller.await(CallClient.Ending.class)).isEqualTo(CallClient.Ending.AGENT_HUNG_UP);
    }
  }
}
