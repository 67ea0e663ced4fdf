package dev.antiphon.testing;

import static dev.antiphon.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.admission.Calls;
import dev.antiphon.internal.transport.SocketServer;
import dev.antiphon.turn.TurnCoordinator;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/// One conversation that every dialect must hold alike: a turn, a backchannel, a barge-in and a
/// hang-up in mid-reply. The coordinator and its classifiers are real, and speech is simulated.
public abstract class ConversationSuite {
  private static final int SHORT_MILLIS = 300;
  private static final int LEAD_MILLIS = 200;
  private static final String ENDLESS = "It goes on and on.";
  private static final List<String> REPLIES =
      List.of("Good morning.", "Here is the story. " + ENDLESS, ENDLESS);

  private final List<Prompt> prompts = new CopyOnWriteArrayList<>();
  private final List<String> recognized = new CopyOnWriteArrayList<>();
  private final List<Thread> stageThreads = new CopyOnWriteArrayList<>();
  private final AtomicInteger agentsClosed = new AtomicInteger();
  private final WatchedTurns turns = new WatchedTurns(TurnCoordinator.builder().build());
  private volatile String words;

  /// Serves the dialect on loopback, with no greeting.
  protected abstract SocketServer serve(Calls calls);

  /// Opens a call in which the server divides the turns, and the caller may speak over a reply.
  protected abstract ScriptedParty call(int port) throws Exception;

  @Test
  public void holdsTheConversation() throws Exception {
    try (TestCalls stages = stages();
        SocketServer server = serve(stages.calls())) {
      try (ScriptedParty caller = call(server.port())) {
        takeATurn(caller);
        startTheStory(caller);
        backchannel(caller);
        bargeIn(caller);
      }
      until("the slot is free", () -> stages.calls().active() == 0);
      assertThat(stages.calls().framesOnLoan()).isZero();
      until("the agent is closed", () -> agentsClosed.get() == 1);
      until("the stages have ended", () -> stageThreads.stream().noneMatch(Thread::isAlive));
    }
    assertThat(prompts).hasSize(3);
    assertThat(prompts.getLast().messages())
        .containsExactly(
            new Message.User("Hello, how are you?"),
            new Message.Assistant("Good morning.", false),
            new Message.User("Can you tell me a story?"),
            new Message.Assistant("Here is the story.", true),
            new Message.User("Wait, what time is it?"));
  }

  private void takeATurn(ScriptedParty caller) throws Exception {
    say(caller, "Hello, how are you?", 600);
    until("the reply has come", () -> caller.heardMillis() >= SHORT_MILLIS);
    until("it has been played", () -> turns.responsesEnded() == 1 && !caller.isInReply());
  }

  private void startTheStory(ScriptedParty caller) throws Exception {
    say(caller, "Can you tell me a story?", 600);
    until("the agent is asked again", () -> prompts.size() == 2);
    hearMore(caller, SHORT_MILLIS + 2 * LEAD_MILLIS);
  }

  private void backchannel(ScriptedParty caller) throws Exception {
    say(caller, "Mm-hmm.", 360);
    hearMore(caller, 3 * LEAD_MILLIS);
    assertThat(caller.interruptions()).isZero();
    assertThat(prompts).hasSize(2);
  }

  private void bargeIn(ScriptedParty caller) throws Exception {
    say(caller, "Wait, what time is it?", 600);
    until("the reply is cut", () -> caller.interruptions() > 0);
    until("the agent is asked again", () -> prompts.size() == 3);
    hearMore(caller, 2 * LEAD_MILLIS);
    assertThat(caller.interruptions()).isOne();
  }

  private void say(ScriptedParty caller, String text, int millis) throws Exception {
    words = text;
    caller.speak(millis, 900);
    until("'" + text + "' is recognised", () -> recognized.contains(text));
  }

  private static void hearMore(ScriptedParty caller, int millis) throws InterruptedException {
    long goal = caller.heardMillis() + millis;
    until(millis + " ms more are heard", () -> caller.heardMillis() >= goal);
  }

  private TestCalls stages() {
    var limits =
        new CallLimits(1, Duration.ofMillis(LEAD_MILLIS), Duration.ofHours(1), Duration.ZERO);
    var stages = new TestCalls(limits, turns, Duration.ofMinutes(1));
    stages.recognizer =
        (_, _) -> {
          String text = words;
          recognized.add(text);
          return text;
        };
    stages.synthesizer =
        (text, scope, out) -> {
          stageThreads.add(Thread.currentThread());
          TestCalls.speaking(text.equals(ENDLESS) ? 120_000 : SHORT_MILLIS).speak(text, scope, out);
        };
    return stages.agent(new Storyteller());
  }

  private final class Storyteller implements Agent {
    @Override
    public void respond(Prompt prompt, Reply reply) throws InterruptedException {
      stageThreads.add(Thread.currentThread());
      prompts.add(prompt);
      reply.say(REPLIES.get(prompts.size() - 1));
      if (prompts.size() == REPLIES.size()) {
        reply.say(" And");
        Thread.sleep(Duration.ofMinutes(2)); // Still writing when the caller hangs up.
      }
    }

    @Override
    public void close() {
      agentsClosed.incrementAndGet();
    }
  }
}
