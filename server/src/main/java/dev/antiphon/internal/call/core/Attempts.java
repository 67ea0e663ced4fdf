package dev.antiphon.internal.call.core;

import static java.util.Objects.requireNonNull;

import dev.antiphon.internal.call.Attempt;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.Tier;
import dev.antiphon.providers.internal.session.Failure;
import java.util.EnumMap;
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

  private record Running(Attempt attempt, long startMillis, Consumer<Input.OfAttempt> owner) {}

  private final Step step;
  private final Map<Long, Running> running = new LinkedHashMap<>();

  /// By stage: until when this call prefers the fallback.
  private final Map<Stage, Long> primaryAvoidedUntil = new EnumMap<>(Stage.class);

  private long lastId;

  Attempts(Step step) {
    this.step = step;
  }

  /// Returns the id for the effect that starts the work. `owner` gets its inputs until it ends.
  long start(Stage stage, Consumer<Input.OfAttempt> owner) {
    return start(stage, Tier.PRIMARY, false, owner).id();
  }

  Attempt start(Stage stage, Tier tier, boolean retry, Consumer<Input.OfAttempt> owner) {
    var attempt = new Attempt(++lastId, stage, tier, retry);
    add(attempt, owner);
    return attempt;
  }

  /// For an attempt that a service has started.
  void adopt(long id, Stage stage, Consumer<Input.OfAttempt> owner) {
    add(new Attempt(id, stage, Tier.PRIMARY, false), owner);
  }

  private void add(Attempt attempt, Consumer<Input.OfAttempt> owner) {
    running.put(attempt.id(), new Running(attempt, step.millis(), owner));
    step.observe(new Observation.AttemptStarted(attempt));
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
    Running ended = running.remove(id);
    if (ended != null) {
      long millis = step.millis() - ended.startMillis();
      step.run(new Effect.EndAttempt(id));
      step.observe(new Observation.AttemptEnded(ended.attempt(), millis, failure));
    }
  }

  void cancel(long id) {
    end(id, GIVEN_UP);
  }

  void cancelAllButTools() {
    for (long id : List.copyOf(running.keySet())) {
      if (requireNonNull(running.get(id)).attempt().stage() != Stage.TOOL) {
        cancel(id);
      }
    }
  }

  void avoidPrimary(Stage stage, long untilMillis) {
    primaryAvoidedUntil.put(stage, untilMillis);
  }

  boolean avoidsPrimary(Stage stage) {
    return step.millis() < primaryAvoidedUntil.getOrDefault(stage, 0L);
  }
}
