package dev.antiphon.internal.call.stages.service;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.ReplyOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/// Offers a client's tools to the service: each call goes to the client, and its handler waits for
/// the client's result.
final class ClientTools {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /// By call id. The adapter bounds how many handlers run at once.
  private final Map<String, CompletableFuture<String>> waiting = new ConcurrentHashMap<>();

  List<Tool> handlers(ReplyOptions options, OutputRouter router) {
    if (options.toolChoice() == Prompt.ToolChoice.Mode.NONE) {
      return List.of();
    }
    return options.tools().stream()
        .map(spec -> new Tool(spec, arguments -> ask(spec.name(), arguments, router)))
        .toList();
  }

  private String ask(String name, String arguments, OutputRouter router) throws Exception {
    String callId = Ids.next("call");
    var result = new CompletableFuture<String>();
    waiting.put(callId, result);
    try {
      router.callTool(new Message.ToolCall(callId, name, arguments));
      return result.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException _) {
      throw new TimeoutException("The tool gave no result in " + TIMEOUT.toSeconds() + " seconds.");
    } finally {
      waiting.remove(callId);
    }
  }

  /// A result that comes after its reply was given up on stays in the client's history only.
  void answer(String callId, String output) {
    CompletableFuture<String> result = waiting.get(callId);
    if (result != null) {
      result.complete(output);
    }
  }
}
