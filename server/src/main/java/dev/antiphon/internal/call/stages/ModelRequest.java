package dev.antiphon.internal.call.stages;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.internal.call.Tiers;
import dev.antiphon.internal.call.core.Effect;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.runtime.Inbox;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.session.Failure;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// One request of an agent's to the language model. The first attempt with content writes to the
/// agent's reply, and what the others write is dropped.
///
/// **Threads.** The agent waits. Attempts write from their own threads, under this object's lock.
final class ModelRequest {
  /// Speech cannot begin before the first punctuation, or so many characters. Text is held back
  /// until then, so that an answer which breaks off that early can still be asked for again.
  private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{M}\\p{N} '’]");

  private static final int MAX_HELD_CHARS = 100;

  private final Tiers<Agent> models;
  private final Prompt prompt;
  private final Reply reply;
  private final boolean spoken;
  private final Inbox inbox;
  private final CountDownLatch ended = new CountDownLatch(1);
  private @Nullable Writer winner;
  private @Nullable Failure failure;

  ModelRequest(Tiers<Agent> models, Prompt prompt, Reply reply, boolean spoken, Inbox inbox) {
    this.models = models;
    this.prompt = prompt;
    this.reply = reply;
    this.spoken = spoken;
    this.inbox = inbox;
  }

  /// The response's deadlines bound the wait, by interrupting it.
  void await() throws InterruptedException {
    try {
      ended.await();
    } finally {
      end(null);
    }
    if (failure != null) {
      throw failure.toException();
    }
  }

  /// Only the first end counts.
  synchronized void end(@Nullable Failure cause) {
    if (ended.getCount() > 0) {
      failure = cause;
      ended.countDown();
    }
  }

  void attempt(Effect.AskModel ask, Scope scope) {
    var writer = new Writer(ask.attempt(), scope);
    try {
      models.get(ask.tier()).respond(prompt, writer);
      writer.write(
          _ -> {
            inbox.post(new Input.Completed(ask.attempt()));
            end(null);
          });
    } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
      if (!scope.isCancelled()) {
        inbox.post(new Input.Failed(ask.attempt(), Failure.of(e)));
      }
    }
  }

  private final class Writer implements Reply {
    private final long attempt;
    private final Scope scope;
    private final StringBuilder held = new StringBuilder();

    Writer(long attempt, Scope scope) {
      this.attempt = attempt;
      this.scope = scope;
    }

    /// Does nothing if another attempt has won, or the request is over.
    void write(Consumer<Reply> content) {
      synchronized (ModelRequest.this) {
        if (ended.getCount() == 0 || scope.isCancelled()) {
          return;
        }
        if (winner == null) {
          winner = this;
          inbox.post(new Input.ModelAnswered(attempt));
          if (!held.isEmpty()) {
            reply.say(held.toString());
          }
        }
        if (equals(winner)) {
          content.accept(reply);
        }
      }
    }

    @Override
    public void say(String text) {
      synchronized (ModelRequest.this) {
        if (winner == null
            && spoken
            && held.length() + text.length() < MAX_HELD_CHARS
            && !PUNCTUATION.matcher(text).find()) {
          held.append(text);
        } else {
          write(out -> out.say(text));
        }
      }
    }

    @Override
    public void callTool(Message.ToolCall call) {
      write(out -> out.callTool(call));
    }

    /// An attempt that loses is billed too.
    @Override
    public void countTokens(int input, int output) {
      synchronized (ModelRequest.this) {
        reply.countTokens(input, output);
      }
    }

    @Override
    public void markIncomplete() {
      write(Reply::markIncomplete);
    }

    @Override
    public boolean isCancelled() {
      return scope.isCancelled() || reply.isCancelled();
    }
  }
}
