package dev.antiphon.internal.cascade;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.text.Transcripts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// One run of the agent, with as many rounds as its own tools need.
///
/// **Threads.** The agent writes from a thread of its own, which never waits for the call. The call
/// thread is woken, and takes whatever has gathered.
///
/// **When full.** A reply is cut at 100,000 characters, and fails past 32 tool calls.
final class Generation implements Reply {
  private static final int MAX_CHARS = 100_000;
  private static final int MAX_TOOL_CALLS = 32;

  /// How the run ended, and the calls that the client is to run.
  record Result(Outcome outcome, @Nullable Problem problem, List<Message.ToolCall> clientCalls) {}

  /// New text. If `paused`, the agent stopped for a tool at index `pauseAt`, which is otherwise 0.
  record Output(String text, boolean paused, int pauseAt, @Nullable Result result) {}

  private final CallContext call;
  private final Agent agent;
  private final ServerTools serverTools;
  private final SlowToolAck ack;
  private final Scope scope;

  // Under this object's lock.
  private final StringBuilder text = new StringBuilder();
  private final List<Message.ToolCall> toolCalls = new ArrayList<>();
  private int taken;
  private int pausedAt = -1;
  private boolean separateNext;
  private boolean incomplete;
  private int inputTokens;
  private int outputTokens;
  private @Nullable Result result;

  Generation(CallContext call, Agent agent, ServerTools serverTools, SlowToolAck ack) {
    this.ack = ack;
    this.call = call;
    this.agent = agent;
    this.serverTools = serverTools;
    scope = call.scope().child();
  }

  void start(Prompt prompt) {
    scope.fork(
        call.id() + "-agent",
        () -> {
          try {
            end(converse(prompt));
          } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
            if (!isCancelled()) {
              fail(call.report(Problem.Kind.AGENT_FAILED, "The agent", e));
            }
          }
        });
  }

  private Result converse(Prompt first) throws Exception {
    Map<String, Tool> own = new LinkedHashMap<>();
    agent.tools().forEach(tool -> own.put(tool.spec().name(), tool));
    List<Tool.Spec> clientTools =
        first.tools().stream().filter(spec -> !own.containsKey(spec.name())).toList();
    List<Tool.Spec> offered =
        Stream.concat(own.values().stream().map(Tool::spec), clientTools.stream()).toList();
    Prompt prompt = first.withTools(offered, first.toolChoice());
    var history = new ArrayList<>(first.messages());
    var clientCalls = new ArrayList<Message.ToolCall>();
    for (int charsBefore = 0, callsBefore = 0; ; ) {
      agent.respond(prompt, this);
      Round round = roundSince(charsBefore, callsBefore);
      charsBefore += round.text().length();
      callsBefore += round.calls().size();
      if (!round.text().isBlank()) {
        history.add(new Message.Assistant(round.text().strip(), false));
      }
      List<Message.ToolCall> calls =
          round.calls().stream().filter(each -> !serverTools.hasHungUp(each.name())).toList();
      for (Message.ToolCall toolCall : calls) {
        if (clientTools.stream().anyMatch(spec -> spec.name().equals(toolCall.name()))) {
          clientCalls.add(toolCall);
        } else {
          String output = runTool(own.get(toolCall.name()), toolCall, first.userText());
          history.add(toolCall);
          history.add(new Message.ToolResult(toolCall.id(), output));
        }
      }
      if (calls.isEmpty() || !clientCalls.isEmpty()) {
        Outcome outcome = round.incomplete() ? Outcome.TOKEN_LIMIT : Outcome.COMPLETED;
        return new Result(outcome, null, clientCalls);
      }
      // A choice that forces a call has been met; keeping it would call for ever.
      prompt = prompt.withMessages(history).withTools(offered, Prompt.ToolChoice.Mode.AUTO);
    }
  }

  private String runTool(@Nullable Tool tool, Message.ToolCall toolCall, String userText)
      throws Exception {
    pause();
    Future<String> output = serverTools.run(tool, toolCall, scope);
    if (ack.delay().isPositive() && hasSaidNothing()) {
      try {
        return output.get(ack.delay().toMillis(), TimeUnit.MILLISECONDS);
      } catch (TimeoutException _) {
        say(ack.phraseFor(userText));
        pause();
      }
    }
    return output.get(2 * ServerTools.TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
  }

  private synchronized boolean hasSaidNothing() {
    return text.codePoints().noneMatch(Character::isLetterOrDigit);
  }

  private record Round(String text, List<Message.ToolCall> calls, boolean incomplete) {}

  private synchronized Round roundSince(int chars, int calls) {
    return new Round(
        text.substring(chars), List.copyOf(toolCalls.subList(calls, toolCalls.size())), incomplete);
  }

  private synchronized void pause() {
    pausedAt = text.length();
    separateNext = !text.isEmpty();
    call.mailbox().wake();
  }

  @Override
  public synchronized void say(String more) {
    if (result != null || more.isEmpty()) {
      return;
    }
    if (separateNext) {
      separateNext = false;
      text.append(Transcripts.separator(text, more));
    }
    int room = MAX_CHARS - text.length();
    text.append(more, 0, Math.clamp(room, 0, more.length()));
    if (more.length() > room) {
      end(new Result(Outcome.TOKEN_LIMIT, null, List.of()));
    }
    call.mailbox().wake();
  }

  @Override
  public synchronized void callTool(Message.ToolCall toolCall) {
    if (result != null) {
      return;
    }
    if (toolCalls.size() == MAX_TOOL_CALLS) {
      var cause = new StreamException("It asked for more than 32 tools", "tool_limit", false, null);
      fail(call.report(Problem.Kind.AGENT_FAILED, "The agent", cause));
      return;
    }
    toolCalls.add(
        new Message.ToolCall(
            call.conversation().toolCallIds().claim(toolCall.id()),
            toolCall.name(),
            toolCall.arguments().isBlank() ? "{}" : toolCall.arguments()));
  }

  @Override
  public synchronized void countTokens(int input, int output) {
    inputTokens += input;
    outputTokens += output;
  }

  @Override
  public synchronized void markIncomplete() {
    incomplete = true;
  }

  @Override
  public boolean isCancelled() {
    return scope.isCancelled();
  }

  void fail(Problem problem) {
    end(new Result(Outcome.FAILED, problem, List.of()));
  }

  void cancel() {
    end(new Result(Outcome.CANCELLED, null, List.of()));
  }

  private void end(Result ending) {
    synchronized (this) {
      if (result != null) {
        return;
      }
      result = ending;
    }
    call.mailbox().wake();
    scope.close();
  }

  /// What has happened since the last time, or null if nothing has.
  synchronized @Nullable Output take() {
    boolean paused = pausedAt >= 0;
    if (taken == text.length() && !paused && result == null) {
      return null;
    }
    var output = new Output(text.substring(taken), paused, paused ? pausedAt - taken : 0, result);
    taken = text.length();
    pausedAt = -1;
    return output;
  }

  synchronized int inputTokens() {
    return inputTokens;
  }

  synchronized int outputTokens() {
    return outputTokens;
  }
}
