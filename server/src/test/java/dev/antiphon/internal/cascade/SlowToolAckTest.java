package dev.antiphon.internal.cascade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.CallEvent.MessageDone;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.core.SlowToolAck;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnManagerProvider;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlowToolAckTest {

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          two slow tools get one phrase | 20    | 200 | true  | Book it | ''      | One moment. Done.
          in the caller's language      | 20    | 200 | true  | 帮我订位 | ''      | 请稍等。 Done.
          a quick tool gets none        | 60000 | 0   | true  | Book it | ''      | Done.
          nor one after a preamble      | 20    | 200 | true  | Book it | Surely. | Surely. Done.
          nor a reply in text           | 20    | 200 | false | Book it | ''      | Done.
          a delay of zero turns it off  | 0     | 200 | true  | Book it | ''      | Done.
          """)
  void fillsTheSilenceOfASlowTool(
      String story,
      int delay,
      int toolMillis,
      boolean spoken,
      String asked,
      String preamble,
      String said)
      throws Exception {
    Agent agent =
        (prompt, reply) -> {
          if (prompt.messages().getLast() instanceof Message.ToolResult) {
            reply.say("Done.");
          } else {
            reply.say(preamble);
            reply.callTool(new Message.ToolCall("a", "book", "{}"));
            reply.callTool(new Message.ToolCall("b", "book", "{}"));
          }
        };
    Tool book =
        Tool.of(
            "book",
            "Books.",
            _ -> {
              Thread.sleep(toolMillis);
              return "booked";
            });
    var limits = new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ZERO);
    var ack = new SlowToolAck(Duration.ofMillis(delay), "");
    try (var server =
            new TestCalls(limits, TurnManagerProvider.plain(), Duration.ofMinutes(2), ack);
        var caller = new TestCaller(server.agent(agent.withTools(book)), null)) {
      server.synthesizer = TestCalls.speaking(20);
      caller.type(asked);
      caller.submit(new Command.Respond(TestCaller.reply(spoken, List.of()), false, null, null));
      assertThat(caller.await(MessageDone.class).item().text()).isEqualTo(said);
    }
  }
}
