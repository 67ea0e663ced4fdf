package dev.antiphon.internal.call.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.providers.internal.session.Failure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// The requests to stages that are under way. Each has an id, a start and exactly one end.
final class Attempts {
  /// No attempt has this id.
  static final long NONE = 0;

  private static final Failure GIVEN_UP =
      Failure.of(Failure.Kind.INTERRUPTED, "", "No longer wanted", false);

  private record Running(Stage stage, long startMillis, Consumer<Input.OfAttempt> owner) {}

  private final Step step;
  private final Map<Long, Running> running = new LinkedHashMap<>();
  private long lastId;

  Attempts(Step step) {
    this.step = step;
  }

  /// Returns the id for the effect that starts the work. `owner` gets its inputs until it ends.
  long start(Stage stage, Consumer<Input.OfAttempt> owner) {
    adopt(++lastId, stage, owner);
    return lastId;
  }

  /// For an attempt that a service has started.
  void adopt(long id, Stage stage, Consumer<Input.OfAttempt> owner) {
    running.put(id, new Running(stage, step.millis(), owner));
    step.observe(new Observation.AttemptStarted(id, stage));
  }

  /// Returns false if the attempt has ended.
  boolean deliver(Input.OfAttempt input) {
    Running attempt = running.get(input.attempt());
    if (attempt != null) {
      attempt.owner().accept(input);
    }
    return attempt != null;
  }

  /// Ends it with this failure or, given null, as a success. Only the first end counts.
  void end(long id, @Nullable Failure failure) {
    Running attempt = running.remove(id);
    if (attempt != null) {
      long millis = step.millis() - attempt.startMillis();
      step.run(new Effect.EndAttempt(id));
      step.observe(new Observation.AttemptEnded(id, attempt.stage(), millis, failure));
    }
  }

  void cancel(long id) {
    end(id, GIVEN_UP);
  }

  void cancelAllButTools() {
    for (long id : List.copyOf(running.keySet())) {
      if (requireNonNull(running.get(id)).stage() != Stage.TOOL) {
        cancel(id);
      }
    }
  }
}
