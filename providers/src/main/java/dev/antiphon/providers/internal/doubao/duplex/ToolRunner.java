package dev.antiphon.providers.internal.doubao.duplex;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.antiphon.agent.Tool;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.doubao.DoubaoJson;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.Link;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Runs function calls one after another, off the loop, so that audio keeps flowing while a handler
/// blocks. Every call gets a JSON result, whatever its handler does.
///
/// **When full.** The transform fails if 64 rounds wait behind a handler that does not return.
final class ToolRunner {
  private static final int MAX_WAITING_ROUNDS = 64;

  /// Many times what the model's context holds.
  private static final int MAX_RESULT_CHARS = 65_536;

  private static final ObjectMapper STRICT =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private record Round(List<DuplexEvent.Call> calls, Consumer<Map<String, String>> then) {}

  private final Map<String, Tool.Handler> handlers;
  private final EventLoop loop;
  private final Deque<Round> waiting = new ArrayDeque<>();
  private @Nullable Link running;

  ToolRunner(List<Tool> tools, EventLoop loop) {
    this.loop = loop;
    handlers = tools.stream().collect(Collectors.toMap(tool -> tool.spec().name(), Tool::handler));
  }

  /// Runs the calls after all earlier ones, and then hands their results, by call id, to the loop.
  void run(List<DuplexEvent.Call> calls, Consumer<Map<String, String>> then) {
    if (waiting.size() == MAX_WAITING_ROUNDS) {
      throw new StreamException(
          "Too many function calls wait for a tool that has not returned",
          "tool_limit",
          false,
          null);
    }
    waiting.add(new Round(calls, then));
    startNext();
  }

  /// Interrupts the running handler, and drops every result that has not been handed over.
  void cancel() {
    waiting.clear();
    endRound();
  }

  private void startNext() {
    if (running != null || waiting.isEmpty()) {
      return;
    }
    Round round = waiting.remove();
    Link link = loop.link();
    running = link;
    link.fork(
        "duplex-tool",
        () -> {
          var results = new LinkedHashMap<String, String>();
          for (DuplexEvent.Call call : round.calls()) {
            if (!link.scope().isCancelled()) {
              results.put(call.id(), resultOf(call));
            }
          }
          link.post(
              () -> {
                endRound();
                round.then().accept(results);
                startNext();
              });
        });
  }

  private void endRound() {
    if (running != null) {
      running.close();
      running = null;
    }
  }

  private String resultOf(DuplexEvent.Call call) {
    Tool.Handler handler = handlers.get(call.name());
    if (handler == null) {
      return wrap("error", "There is no tool named " + call.name());
    }
    try {
      String result = handler.call(call.arguments().isBlank() ? "{}" : call.arguments());
      if (result.length() > MAX_RESULT_CHARS) {
        return wrap("error", "The result is over " + MAX_RESULT_CHARS + " characters");
      }
      return isJson(result) ? result : wrap("result", result);
    } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
      return wrap("error", Objects.requireNonNullElse(e.getMessage(), e.toString()));
    }
  }

  private static boolean isJson(String text) {
    try {
      return !STRICT.readTree(text).isMissingNode();
    } catch (JsonProcessingException e) {
      return false;
    }
  }

  private static String wrap(String field, String text) {
    return DoubaoJson.object().put(field, text).toString();
  }
}
