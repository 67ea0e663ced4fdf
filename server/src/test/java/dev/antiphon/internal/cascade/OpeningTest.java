package dev.antiphon.internal.cascade;

import static dev.antiphon.testing.TestCaller.BY_SILENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.internal.call.CallClient.Ending;
import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallMetadata;
import dev.antiphon.internal.call.Command;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/// The greeting, and what an agent chooses for its call.
class OpeningTest {
  private final BlockingQueue<Prompt> prompts = new LinkedBlockingQueue<>();
  private final Agent agent =
      (prompt, reply) -> {
        prompts.add(prompt);
        reply.say("Yes.");
      };

  @AutoClose private final TestCalls server = new TestCalls().agent(agent);

  private Prompt nextPrompt() throws InterruptedException {
    return prompts.poll(1, TimeUnit.MINUTES);
  }

  @Test
  void anInterruptedGreetingIsRememberedAsFarAsItWasHeard() throws Exception {
    server.synthesizer =
        (text, scope, out) ->
            TestCalls.speaking(text.contains("long") ? 60_000 : 100).speak(text, scope, out);
    try (var caller = new TestCaller(server, BY_SILENCE)) {
      caller.submit(new Command.Greet("Welcome to the shop. This part is long."));
      for (int frames = 0; frames < 20; frames++) {
        caller.await(TestCaller.Audio.class);
      }
      caller.takeTurn();

      assertThat(nextPrompt().messages())
          .containsExactly(
              new Message.Assistant("Welcome to the shop.", true), new Message.User("hello"));
    }
  }

  @Test
  void theAgentsGreetingReplacesTheServers() throws Exception {
    server.agents =
        call -> {
          call.setGreeting("Hello, " + call.metadata().get("from") + ".");
          return agent;
        };
    try (var caller = new TestCaller(server, BY_SILENCE)) {
      caller.submit(new Command.Greet("Welcome."));

      assertThat(caller.await(CallEvent.MessageDone.class).item().text())
          .isEqualTo("Hello, a test.");
      assertThat(prompts).isEmpty();
    }
  }

  @Test
  void anAgentThatTurnsACallerAwaySaysItsGreetingFirst() throws Exception {
    server.agents =
        call -> {
          call.setGreeting("We are closed.");
          call.hangUp();
          return agent;
        };
    Map<String, String> phone = Map.of(CallMetadata.DIALECT, "twilio");
    try (var caller = new TestCaller(server.calls(), phone, BY_SILENCE, TestCaller.SPOKEN)) {
      assertThat(caller.await(CallEvent.MessageDone.class).item().text())
          .isEqualTo("We are closed.");
      assertThat(caller.await(Ending.class)).isEqualTo(Ending.AGENT_HUNG_UP);
    }
    try (var neverGreeted = new TestCaller(server, BY_SILENCE)) {
      assertThat(neverGreeted.await(Ending.class)).isEqualTo(Ending.AGENT_HUNG_UP);
      assertThat(neverGreeted.story()).containsExactly("Ending");
    }
  }

  @Test
  void aCallerWhoIsTurnedAwayGetsNoAnswerByAskingOrInterrupting() throws Exception {
    server.synthesizer = TestCalls.speaking(120_000);
    server.agents =
        call -> {
          call.setGreeting("We are closed.");
          call.hangUp();
          return agent;
        };
    Map<String, String> phone = Map.of(CallMetadata.DIALECT, "twilio");
    try (var caller = new TestCaller(server.calls(), phone, BY_SILENCE, TestCaller.SPOKEN)) {
      caller.await(TestCaller.Audio.class);
      caller.askForResponse();
      caller.takeTurn();

      assertThat(caller.await(Ending.class)).isEqualTo(Ending.AGENT_HUNG_UP);
      assertThat(caller.all(CallEvent.ResponseCreated.class)).hasSize(1);
      assertThat(prompts).isEmpty();
    }
  }

  @Test
  void anAgentMaySilenceTheGreeting() throws Exception {
    server.agents =
        call -> {
          call.setGreeting("");
          return agent;
        };
    try (var caller = new TestCaller(server, BY_SILENCE)) {
      caller.submit(new Command.Greet("Welcome."));
      caller.settle();

      assertThat(caller.story()).isEmpty();
    }
  }

  @Test
  void theAgentsInstructionsReplaceTheSessionsButNotOneResponsesOwn() throws Exception {
    server.agents =
        call -> {
          call.setInstructions("Speak French.");
          return agent;
        };
    try (var caller = new TestCaller(server, BY_SILENCE)) {
      caller.takeTurn();
      assertThat(nextPrompt().instructions()).isEqualTo("Speak French.");
      caller.await(CallEvent.ResponseDone.class);

      var own = new CallDefaults("Summarise.", "").reply(TestCaller.SPOKEN.format());
      caller.submit(new Command.Respond(own, false, null, null));
      assertThat(nextPrompt().instructions()).isEqualTo("Summarise.");
    }
  }
}
