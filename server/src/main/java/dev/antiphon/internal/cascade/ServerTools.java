package dev.antiphon.internal.cascade;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.RunningTools;
import dev.antiphon.media.Scope;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Runs an agent's own tools, and records each call and result.
///
/// A tool that has started runs to its end even if the reply is interrupted, because it may have
/// booked or paid for something that the next reply must know about. That holds at a hang-up too:
/// only the deadline interrupts it.
final class ServerTools {
  private static final System.Logger LOG = System.getLogger(ServerTools.class.getName());
  static final Duration TIMEOUT = RunningTools.TIMEOUT;
  private static final int MAX_RESULT_CHARS = 200_000;

  private final CallContext call;
  private final Consumer<Item> record;
  private final Set<String> hungUp = ConcurrentHashMap.newKeySet();

  /// `record` runs on the call thread.
  ServerTools(CallContext call, Consumer<Item> record) {
    this.call = call;
    this.record = record;
  }

  /// For the agent's thread: starts the tool, which is null if there is none of that name.
  Future<String> run(@Nullable Tool tool, Message.ToolCall request, Scope reply) {
    var result = new CompletableFuture<String>();
    // Started by the call thread, so that no later prompt can be built without knowing of it.
    call.mailbox()
        .post(
            () -> {
              if (!reply.isCancelled()) {
                start(tool, request, result);
              }
            });
    return result;
  }

  /// Whether this tool has hung up in this reply. To run it again would change nothing, and a model
  /// that always asks for it would be asked again and again.
  boolean hasHungUp(String toolName) {
    return hungUp.contains(toolName);
  }

  private void start(
      @Nullable Tool tool, Message.ToolCall request, CompletableFuture<String> result) {
    record.accept(
        new Item.FunctionCall(Ids.next("item"), request.id(), request.name(), request.arguments()));
    call.tools()
        .start(
            call.id() + "-tool-deadline",
            () -> {
              String output =
                  tool == null ? error("There is no tool of that name.") : invoke(tool, request);
              var item = new Item.FunctionOutput(Ids.next("item"), request.id(), output);
              call.tools().finished(() -> record.accept(item));
              result.complete(output);
            });
  }

  private String invoke(Tool tool, Message.ToolCall request) throws InterruptedException {
    var task = new FutureTask<>(() -> String.valueOf(tool.handler().call(request.arguments())));
    int hangUpsBefore = call.tools().hangUps();
    try (var scope = new Scope()) {
      scope.fork(call.id() + "-tool", task::run);
      String output = task.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
      if (call.tools().hangUps() > hangUpsBefore) {
        hungUp.add(request.name());
      }
      return output.length() > MAX_RESULT_CHARS
          ? error("The tool ran, but its result is over " + MAX_RESULT_CHARS + " characters.")
          : output;
    } catch (TimeoutException _) {
      LOG.log(System.Logger.Level.WARNING, call.id() + ": tool " + request.name() + " timed out");
      return error("The tool did not finish in " + TIMEOUT.toSeconds() + " seconds.");
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      LOG.log(
          System.Logger.Level.WARNING,
          call.id() + ": tool " + request.name() + " threw",
          call.outbox().watcher().redacted(cause));
      return error(Objects.requireNonNullElse(cause.getMessage(), "The tool failed."));
    }
  }

  private static String error(String message) {
    return JsonNodeFactory.instance.objectNode().put("error", message).toString();
  }
}
