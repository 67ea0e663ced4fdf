package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.Samples;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/// The step that the core is taking: its time, where its effects go, and the deadline so far.
final class Step {
  static final long NO_DEADLINE = Long.MAX_VALUE;

  private final RandomGenerator random;
  private final Consumer<CallEvent> onEvent;
  private Now now = new Now(0, 0, 0, new Now.InputProgress(0, 0, 0), 0);
  private Consumer<Effect> effects = _ -> {};
  private long deadline = NO_DEADLINE;

  /// @param onEvent sees each event that the client is sent
  Step(long seed, Consumer<CallEvent> onEvent) {
    random = new SplittableRandom(seed);
    this.onEvent = onEvent;
  }

  void begin(Now sampled, Consumer<Effect> sink) {
    now = sampled;
    effects = sink;
    deadline = NO_DEADLINE;
  }

  Now now() {
    return now;
  }

  long millis() {
    return now.millis();
  }

  /// How much audio the client has sent.
  long inputMillis() {
    return Samples.toMillis(now.input().received());
  }

  String newId(String prefix) {
    return Ids.next(prefix, random);
  }

  void run(Effect effect) {
    effects.accept(effect);
  }

  void send(CallEvent event) {
    onEvent.accept(event);
    run(new Effect.Send(event));
  }

  void refuse(Problem.Kind kind, String message, @Nullable String requestId) {
    send(new CallEvent.Refused(new Problem(kind, message), requestId));
  }

  void observe(Observation observation) {
    run(new Effect.Observe(observation));
  }

  /// Asks for another step by this time. Whoever waits must ask again in every step.
  void wakeAt(long millis) {
    deadline = Math.min(deadline, Math.max(millis, millis() + 1));
  }

  /// Whether this time has come. If not, there will be a step when it has.
  boolean isDue(long millis) {
    if (millis > millis()) {
      wakeAt(millis);
      return false;
    }
    return true;
  }

  long deadline() {
    return deadline;
  }
}
