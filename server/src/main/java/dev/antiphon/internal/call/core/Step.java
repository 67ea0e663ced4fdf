package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.Samples;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.providers.internal.session.Failure;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/// How the core's parts reach the world in the current step: its time, its effects and its
/// deadline. Effects that outlast the step go through the [Attempts] and the [Playhead].
final class Step {
  static final long NO_DEADLINE = Long.MAX_VALUE;

  private final CallSetup setup;
  private final Attempts attempts = new Attempts(this);
  private final Playhead playhead = new Playhead(this);
  private final RandomGenerator random;
  private final Consumer<CallEvent> onEvent;
  private Now now = new Now(0, 0, 0, new Now.InputProgress(0, 0, 0, 0), 0, Availability.ALL);
  private Consumer<Effect> effects = _ -> {};
  private long deadline = NO_DEADLINE;
  private boolean endRequested;

  /// @param onEvent sees each event that the client is sent
  Step(CallSetup setup, Consumer<CallEvent> onEvent) {
    this.setup = setup;
    random = new SplittableRandom(setup.seed());
    this.onEvent = onEvent;
  }

  void begin(Now sampled, Consumer<Effect> sink) {
    now = sampled;
    effects = sink;
    deadline = NO_DEADLINE;
  }

  CallSetup setup() {
    return setup;
  }

  Attempts attempts() {
    return attempts;
  }

  Playhead playhead() {
    return playhead;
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

  /// Only the first request counts.
  void endCall(CallClient.Ending why, @Nullable Problem problem) {
    if (!endRequested) {
      endRequested = true;
      run(new Effect.EndCall(why, problem));
    }
  }

  void observe(Observation observation) {
    run(new Effect.Observe(observation));
  }

  /// Has a stage's failure logged and counted, and returns what the client may be told.
  Problem report(Stage stage, Failure failure) {
    Observation.StageFailed failed = describe(stage, failure);
    observe(failed);
    return problemOf(failed);
  }

  Observation.StageFailed describe(Stage stage, Failure failure) {
    String name =
        setup.kind() instanceof CallSetup.Service service ? service.name() : stage.title();
    return new Observation.StageFailed(stage, name, failure);
  }

  /// It leaves the failure's own words out, since they can hold addresses or parts of keys.
  Problem problemOf(Observation.StageFailed failed) {
    String code = failed.failure().safeCode();
    return new Problem(
        failed.stage().problem(),
        "%s failed%s. The server's log has the cause, under %s."
            .formatted(failed.name(), code.isEmpty() ? "" : " (" + code + ")", setup.id()));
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
