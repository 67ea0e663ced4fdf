package dev.antiphon.providers.internal.doubao.duplex;

import dev.antiphon.agent.Tool;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.transform.EventLoop;
import dev.antiphon.providers.internal.transform.EventSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Runs a response's function calls one after another, off the loop, so that audio keeps flowing
/// while a handler blocks. Every call gets a JSON result, whatever its handler does.
///
/// **When full.** The transform fails if 64 rounds wait behind, or are held by, handlers that do
/// not return.
final class ToolRunner {
  private static final int MAX_WAITING_ROUNDS = 64;

  /// Many times what the model's context holds.
  private static final int MAX_RESULT_CHARS = 65_536;

  private static final String NOT_RUN = "The user interrupted, so the tool did not run";

  /// The calls of one event.
  private record Round(
      List<DuplexEvent.Call> calls,
      Consumer<Map<String, String>> then,
      EventSource events,
      AtomicBoolean detached) {}

  private final Map<String, Tool.Handler> handlers;
  private final EventLoop loop;
  private final Deque<Round> waiting = new ArrayDeque<>();
  private final Set<EventSource> detached = new HashSet<>();
  private @Nullable Round running;

  ToolRunner(List<Tool> tools, EventLoop loop) {
    this.loop = loop;
    handlers = tools.stream().collect(Collectors.toMap(tool -> tool.spec().name(), Tool::handler));
  }

  /// Runs the calls after all earlier ones, and then hands their results, by call id, to the loop.
  void run(List<DuplexEvent.Call> calls, Consumer<Map<String, String>> then) {
    if (waiting.size() + detached.size() >= MAX_WAITING_ROUNDS) {
      throw new StreamException(
          "Too many function calls wait for a tool that has not returned",
          "tool_limit",
          false,
          null);
    }
    waiting.add(new Round(calls, then, loop.eventSource(), new AtomicBoolean()));
    startNext();
  }

  /// The response was interrupted. A handler that is running finishes, and holds up no later
  /// response. The calls that have not begun never do, and their results say so.
  void detach() {
    if (running != null) {
      detach(running);
      running = null;
    }
    for (Round round = waiting.poll(); round != null; round = waiting.poll()) {
      detach(round);
      start(round);
    }
  }

  private void detach(Round round) {
    round.detached().set(true);
    detached.add(round.events());
  }

  /// Interrupts the response's running handler, and drops its results that have not been handed
  /// over.
  void cancel() {
    waiting.forEach(round -> round.events().close());
    waiting.clear();
    if (running != null) {
      running.events().close();
      running = null;
    }
  }

  /// The same, for earlier responses too.
  void cancelAll() {
    cancel();
    detached.forEach(EventSource::close);
    detached.clear();
  }

  private void startNext() {
    if (running == null && !waiting.isEmpty()) {
      running = waiting.remove();
      start(running);
    }
  }

  private void start(Round round) {
    EventSource events = round.events();
    events
        .scope()
        .fork(
            "duplex-tool",
            () -> {
              var results = new LinkedHashMap<String, String>();
              for (DuplexEvent.Call call : round.calls()) {
                if (!events.scope().isCancelled()) {
                  results.put(
                      call.id(), round.detached().get() ? wrap("error", NOT_RUN) : resultOf(call));
                }
              }
              events.post(0, () -> ended(round, results));
            });
  }

  private void ended(Round round, Map<String, String> results) {
    round.events().close();
    if (!detached.remove(round.events())) {
      running = null;
    }
    round.then().accept(results);
    startNext();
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
      return Json.parse(result).isMissingNode() ? wrap("result", result) : result;
    } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
      return wrap("error", Objects.requireNonNullElse(e.getMessage(), e.toString()));
    }
  }

  private static String wrap(String field, String text) {
    return Json.object().put(field, text).toString();
  }
}
