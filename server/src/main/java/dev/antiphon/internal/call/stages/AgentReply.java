package dev.antiphon.internal.call.stages;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Reply;
import dev.antiphon.internal.call.core.AgentRun;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.runtime.Inbox;
import dev.antiphon.media.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Where the agent writes in one round.
///
/// **Threads.** The agent writes from any thread, and never waits for the call. The call thread
/// takes whatever has gathered.
///
/// **When full.** It keeps just enough text and tool calls for the core to see its limits passed.
final class AgentReply implements Reply {
  private final long attempt;
  private final Set<String> serverTools;
  private final Scope scope;
  private final Inbox inbox;
  private final Runnable postText;
  private final Runnable postTokens;

  // Under this object's lock.
  private final StringBuilder text = new StringBuilder();
  private final List<Message.ToolCall> toolCalls = new ArrayList<>();
  private int inputTokens;
  private int outputTokens;
  private boolean incomplete;
  private boolean ended;

  AgentReply(long attempt, Set<String> serverTools, Scope scope, Inbox inbox) {
    this.attempt = attempt;
    this.serverTools = Set.copyOf(serverTools);
    this.scope = scope;
    this.inbox = inbox;
    postText = inbox.coalescing(this::takeText);
    postTokens = inbox.coalescing(this::takeTokens);
  }

  @Override
  public synchronized void say(String more) {
    if (!ended && !more.isEmpty() && !isCancelled()) {
      text.append(more, 0, Math.min(more.length(), AgentRun.MAX_CHARS + 1 - text.length()));
      postText.run();
    }
  }

  private synchronized @Nullable Input takeText() {
    String news = text.toString();
    text.setLength(0);
    return news.isEmpty() ? null : new Input.TextGenerated(attempt, news);
  }

  @Override
  public synchronized void callTool(Message.ToolCall call) {
    if (!ended && toolCalls.add(call) && toolCalls.size() > AgentRun.MAX_TOOL_CALLS) {
      end();
    }
  }

  @Override
  public synchronized void countTokens(int input, int output) {
    inputTokens += input;
    outputTokens += output;
    postTokens.run();
  }

  private synchronized Input takeTokens() {
    var used = new Input.TokensUsed(attempt, inputTokens, outputTokens);
    inputTokens = 0;
    outputTokens = 0;
    return used;
  }

  @Override
  public synchronized void markIncomplete() {
    incomplete = true;
  }

  @Override
  public boolean isCancelled() {
    return scope.isCancelled();
  }

  synchronized void end() {
    if (!ended) {
      ended = true;
      inbox.post(new Input.Generated(attempt, List.copyOf(toolCalls), serverTools, incomplete));
    }
  }
}
