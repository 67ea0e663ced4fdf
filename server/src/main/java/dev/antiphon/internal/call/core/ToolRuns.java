package dev.antiphon.internal.call.core;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.providers.internal.session.Failure;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.function.Consumer;

/// The agent's own tools that are running, each with its deadline.
///
/// A tool that has started runs to its end even if the reply is interrupted, because it may have
/// booked or paid for something that the next reply must know about. That holds at a hang-up too:
/// only the deadline interrupts it.
public final class ToolRuns {
  public static final Duration TIMEOUT = Duration.ofSeconds(30);

  private static final int MAX_RESULT_CHARS = 200_000;

  /// Told once how a tool ended.
  @FunctionalInterface
  interface Listener {
    /// `hungUp` says whether the agent asked to hang up while the tool ran.
    void ended(String output, boolean hungUp);
  }

  private record Run(String name, long dueMillis, int hangUpsBefore, Listener listener) {}

  private final Step step;

  /// By attempt, and so by deadline.
  private final SequencedMap<Long, Run> running = new LinkedHashMap<>();

  private int hangUps;

  ToolRuns(Step step) {
    this.step = step;
  }

  boolean isRunning() {
    return !running.isEmpty();
  }

  void noteHangUp() {
    hangUps++;
  }

  /// `reply` gets what the tool writes to the reply that asked for it.
  void start(
      long response, Message.ToolCall call, Consumer<Input.OfAttempt> reply, Listener listener) {
    long attempt = step.attempts().start(Stage.TOOL, news -> accept(news, reply));
    long due = step.millis() + TIMEOUT.toMillis();
    running.put(attempt, new Run(call.name(), due, hangUps, listener));
    step.run(new Effect.RunTool(attempt, response, call));
    step.wakeAt(due);
  }

  private void accept(Input.OfAttempt news, Consumer<Input.OfAttempt> reply) {
    if (news instanceof Input.ToolReturned(long attempt, String output)) {
      Run run = requireNonNull(running.remove(attempt));
      step.attempts().end(attempt, null);
      String tooLong = "The tool ran, but its result is over " + MAX_RESULT_CHARS + " characters.";
      run.listener()
          .ended(
              output.length() > MAX_RESULT_CHARS ? error(tooLong) : output,
              hangUps > run.hangUpsBefore());
    } else if (news instanceof Input.Failed(long attempt, Failure failure)) {
      fail(attempt, failure);
    } else {
      reply.accept(news);
    }
  }

  private void fail(long attempt, Failure failure) {
    Run run = requireNonNull(running.remove(attempt));
    step.attempts().end(attempt, failure);
    step.observe(new Observation.StageFailed(Stage.TOOL, "tool " + run.name(), failure));
    Throwable thrown = failure.thrown();
    String message = thrown == null ? failure.message() : thrown.getMessage();
    run.listener().ended(error(requireNonNullElse(message, "The tool failed.")), false);
  }

  void advance() {
    while (isRunning() && step.isDue(running.firstEntry().getValue().dueMillis())) {
      String message = "The tool did not finish in " + TIMEOUT.toSeconds() + " seconds.";
      fail(running.firstEntry().getKey(), Failure.timeout(message));
    }
  }

  /// A result that tells the agent why there is no other.
  static String error(String message) {
    return JsonNodeFactory.instance.objectNode().put("error", message).toString();
  }
}
