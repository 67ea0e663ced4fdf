package dev.antiphon.internal.cascade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.CallEvent.FunctionCalled;
import dev.antiphon.internal.call.CallEvent.ResponseDone;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;
import dev.antiphon.turn.TurnSnapshot;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/// How tool calls sit in a call's history.
class ToolHistoryTest {
  private static final ReplyOptions WITH_TOOL =
      TestCaller.reply(false, List.of(new Tool.Spec("book", "Books.", "{}")));

  private final TestCalls server = new TestCalls();
  private final List<Prompt> prompts = new CopyOnWriteArrayList<>();

  ToolHistoryTest() {
    server.agent(
        (prompt, reply) -> {
          prompts.add(prompt);
          reply.callTool(new Message.ToolCall("call_0", "book", "{}"));
        });
  }

  @AfterEach
  void close() {
    server.close();
  }

  private static String nextCallId(TestCaller caller, boolean outOfBand) throws Exception {
    caller.submit(new Command.Respond(WITH_TOOL, outOfBand, null, null));
    String id = caller.await(FunctionCalled.class).item().callId();
    caller.await(ResponseDone.class);
    return id;
  }

  @Test
  void aLateResultGoesToItsOwnCallThoughTheModelRepeatsItsId() throws Exception {
    try (var caller = new TestCaller(server, null)) {
      String first = nextCallId(caller, false);
      String second = nextCallId(caller, false);
      caller.add(new Item.FunctionOutput("b", second, "second"));
      caller.add(new Item.FunctionOutput("a", first, "first"));
      nextCallId(caller, false);
      assertThat(prompts.getLast().messages())
          .filteredOn(Message.ToolResult.class::isInstance)
          .containsExactly(
              new Message.ToolResult(first, "first"), new Message.ToolResult(second, "second"));
    }
  }

  @Test
  void toolCallsDoNotPushTheQuestionOutOfATurnManagersHistory() throws Exception {
    var shown = new CompletableFuture<List<TurnContext.Line>>();
    var turns =
        new TurnManagerProvider() {
          @Override
          public String name() {
            return "reading";
          }

          @Override
          public TurnManager open(TurnContext context) {
            TurnManager plain = TurnManagerProvider.plain().open(context);
            return new TurnManager() {
              @Override
              public void send(TurnEvent event, long now, Consumer<TurnDecision> decisions) {
                if (event instanceof TurnEvent.SpeechStarted) {
                  shown.complete(context.history());
                }
                plain.send(event, now, decisions);
              }

              @Override
              public long deadlineMillis() {
                return plain.deadlineMillis();
              }

              @Override
              public TurnSnapshot snapshot() {
                return plain.snapshot();
              }
            };
          }
        };
    var limits = new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ZERO);
    try (var calls = new TestCalls(limits, turns, Duration.ofMinutes(1));
        var caller = new TestCaller(calls, new TurnDetection.Semantic(0, true, true))) {
      caller.type("Which day?");
      for (int i = 0; i < 12; i++) {
        caller.add(new Item.FunctionCall("c" + i, "call_" + i, "book", "{}"));
        caller.add(new Item.FunctionOutput("o" + i, "call_" + i, "ok"));
      }
      caller.settle();
      caller.speak(500);
      assertThat(shown.get(1, TimeUnit.MINUTES))
          .map(TurnContext.Line::text)
          .containsExactly("Which day?");
    }
  }

  @Test
  void idsThatThePromptDoesNotShowAreNotUsedAgain() throws Exception {
    try (var caller = new TestCaller(server, null)) {
      assertThat(nextCallId(caller, true)).isEqualTo("call_0");
      assertThat(nextCallId(caller, false)).isNotEqualTo("call_0");
    }
    try (var caller = new TestCaller(server, null)) {
      caller.add(new Item.FunctionCall("c", "call_0", "book", "{}"));
      assertThat(nextCallId(caller, false)).isNotEqualTo("call_0");
    }
  }
}
