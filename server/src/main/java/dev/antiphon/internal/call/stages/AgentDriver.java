package dev.antiphon.internal.call.stages;

import static java.util.Objects.requireNonNull;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.CallInfo;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.PhraseBook;
import dev.antiphon.internal.call.Tiers;
import dev.antiphon.internal.call.core.AgentChoices;
import dev.antiphon.internal.call.core.Effect;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.runtime.CallResources;
import dev.antiphon.internal.call.runtime.Inbox;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.session.Failure;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Runs one call's agent and its tools, and is the agent's view of the call.
///
/// **Threads.** Any thread may use it as a [CallInfo]. The rest is the call thread's, which starts
/// a thread for each round of the agent and for each tool.
final class AgentDriver implements CallInfo {
  private final CallResources call;
  private final Inbox inbox;
  private final Tiers<Function<CallInfo, Agent>> models;
  private final ModelDriver modelDriver;
  private final AtomicReference<AgentChoices> choices = new AtomicReference<>(AgentChoices.NONE);
  private final Runnable postChoices;
  private final Runnable postHangUp;

  /// By response.
  private final Map<Long, AgentReply> replies = new HashMap<>();

  private @Nullable Agent agent;
  private volatile boolean hungUp;
  private volatile boolean repliesEarly;

  /// @param streamsIn whether the recogniser gives text during speech in a language
  AgentDriver(
      CallResources call,
      Tiers<Function<CallInfo, Agent>> models,
      ModelDriver modelDriver,
      Predicate<String> streamsIn) {
    this.modelDriver = modelDriver;
    this.call = call;
    inbox = call.inbox();
    this.models = models;
    postChoices =
        inbox.coalescing(
            () -> {
              AgentChoices chosen = choices.get();
              String language = chosen.language();
              return new Input.AgentChose(chosen, language != null && streamsIn.test(language));
            });
    postHangUp = inbox.coalescing(Input.AgentHungUp::new);
  }

  void create(Agent.Factory factory) throws Exception {
    agent = requireNonNull(factory.create(this), "The agent factory returned null");
    repliesEarly = agent.repliesEarly();
  }

  AgentChoices choices() {
    return choices.get();
  }

  boolean repliesEarly() {
    return repliesEarly;
  }

  boolean hasHungUp() {
    return hungUp;
  }

  void ask(Effect.AskAgent ask, Scope scope) {
    Agent asked = requireNonNull(agent);
    AgentReply reply =
        replies.computeIfAbsent(ask.response(), _ -> new AgentReply(call.scope(), inbox));
    reply.beginRound(ask.attempt());
    scope.fork(
        id() + "-agent",
        () -> {
          try {
            ModelDriver.respondIn(ask, asked, offer(reply.toolsOf(asked), ask.prompt()), reply);
            reply.endRound();
          } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
            if (!scope.isCancelled()) {
              inbox.post(new Input.Failed(ask.attempt(), Failure.of(e)));
            }
          }
        });
  }

  /// Adds the agent's own tools, each in place of any of the client's with the same name.
  private static Prompt offer(Map<String, Tool> own, Prompt prompt) {
    Stream<Tool.Spec> clients =
        prompt.tools().stream().filter(spec -> !own.containsKey(spec.name()));
    return prompt.withTools(
        Stream.concat(own.values().stream().map(Tool::spec), clients).toList(),
        prompt.toolChoice());
  }

  void runTool(Effect.RunTool run, Scope scope) {
    Tool tool =
        requireNonNull(replies.get(run.response())).beginTool(run.attempt(), run.call().name());
    scope.fork(
        id() + "-tool",
        () -> {
          try {
            String output = String.valueOf(tool.handler().call(run.call().arguments()));
            inbox.post(new Input.ToolReturned(run.attempt(), output));
          } catch (Throwable e) {
            inbox.post(new Input.Failed(run.attempt(), Failure.of(e)));
          }
        });
  }

  void release(long response) {
    AgentReply reply = replies.remove(response);
    if (reply != null) {
      reply.release();
    }
  }

  void close() {
    if (agent != null) {
      agent.close();
    }
  }

  @Override
  public String id() {
    return call.id();
  }

  @Override
  public Map<String, String> metadata() {
    return call.metadata();
  }

  @Override
  public Agent model() {
    return modelDriver.agentOver(models.map(model -> model.apply(this)));
  }

  @Override
  public void hangUp() {
    Effect.AskAgent round = ModelDriver.currentRound();
    if (repliesEarly && round != null) {
      inbox.post(new Input.RoundHungUp(round.attempt()));
    } else {
      hungUp = true;
      postHangUp.run();
    }
  }

  @Override
  public void setInstructions(String instructions) {
    choices.updateAndGet(
        old -> new AgentChoices(instructions, old.voice(), old.greeting(), old.language()));
    postChoices.run();
  }

  @Override
  public void setVoice(String voice) {
    choices.updateAndGet(
        old -> new AgentChoices(old.instructions(), voice, old.greeting(), old.language()));
    postChoices.run();
  }

  @Override
  public void setGreeting(String greeting) {
    choices.updateAndGet(
        old -> new AgentChoices(old.instructions(), old.voice(), greeting, old.language()));
    postChoices.run();
  }

  @Override
  public void setLanguage(String language) {
    String code = PhraseBook.codeOf(language);
    choices.updateAndGet(
        old -> new AgentChoices(old.instructions(), old.voice(), old.greeting(), code));
    postChoices.run();
  }
}
