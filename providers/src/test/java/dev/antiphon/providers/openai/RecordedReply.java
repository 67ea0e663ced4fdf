package dev.antiphon.providers.openai;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;

/// Keeps what an agent wrote.
public final class RecordedReply implements Reply {
  final List<String> pieces = new CopyOnWriteArrayList<>();
  final List<Message.ToolCall> calls = new ArrayList<>();
  final List<Integer> tokens = new ArrayList<>();
  final Semaphore said = new Semaphore(0);
  boolean incomplete;
  volatile boolean cancelled;

  public String text() {
    return String.join("", pieces);
  }

  @Override
  public void say(String text) {
    pieces.add(text);
    said.release();
  }

  @Override
  public void callTool(Message.ToolCall call) {
    calls.add(call);
  }

  @Override
  public void countTokens(int input, int output) {
    tokens.addAll(List.of(input, output));
  }

  @Override
  public void markIncomplete() {
    incomplete = true;
  }

  @Override
  public boolean isCancelled() {
    return cancelled;
  }
}
