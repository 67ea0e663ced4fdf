package dev.antiphon.internal.call.stages;

import dev.antiphon.internal.call.Attempt;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.Tier;
import dev.antiphon.internal.call.Tiers;
import dev.antiphon.internal.call.core.Availability;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.session.Failure;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// What all calls know of each provider: its breaker, and its budget of retries.
///
/// A breaker opens after three failures in a row, and closes at a success. While it is open, calls
/// use the stage's other provider, and a probe asks in their place whether this one is back.
///
/// Each retry takes a token from the budget, and returns it if it succeeds. Each first attempt adds
/// a fifth of one. So an outage brings a fifth more requests, once the tokens in hand are spent.
///
/// **Threads.** Any thread. Each probe has a thread of its own.
public final class ProviderHealth implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(ProviderHealth.class.getName());
  private static final int FAILURES_TO_OPEN = 3;
  private static final double FIRST_TOKENS = 20;
  private static final double MAX_TOKENS = 100;
  private static final double TOKENS_A_REQUEST = 0.2;
  private static final Duration SHORTEST_PROBE_GAP = Duration.ofSeconds(1);
  private static final Duration LONGEST_PROBE_GAP = Duration.ofSeconds(30);

  private static final class State {
    final String name;
    final Scope.@Nullable Task probe;
    double tokens = FIRST_TOKENS;
    int failures;
    String lastFailedCall = "";
    boolean probing;

    State(String name, Scope.@Nullable Task probe) {
      this.name = name;
      this.probe = probe;
    }

    /// Empty answers count once for each call in turn.
    void fail(String callId, Failure failure) {
      if (failure.kind() != Failure.Kind.EMPTY || !callId.equals(lastFailedCall)) {
        failures = Math.min(FAILURES_TO_OPEN, failures + 1);
      }
      lastFailedCall = callId;
    }

    boolean isDown() {
      return failures >= FAILURES_TO_OPEN;
    }

    boolean isOverBudget() {
      return tokens < 1;
    }
  }

  private final Map<Availability.Key, State> states = new HashMap<>();
  private final Scope probes = new Scope();
  private volatile Availability availability = Availability.ALL;

  /// Before any call: adds a provider.
  ///
  /// @param name for the log
  /// @param probe throws, within a deadline, unless the provider works. It is null if the stage has
  ///   no other, since calls then go on asking this one.
  public synchronized void add(Stage stage, Tier tier, String name, Scope.@Nullable Task probe) {
    states.put(new Availability.Key(stage, tier), new State(name, probe));
  }

  public Availability availability() {
    return availability;
  }

  /// The provider that a new request starts with.
  Tier preferred(Stage stage, Tiers<?> providers) {
    Availability now = availability;
    boolean skip = now.isDown(stage, Tier.PRIMARY) && !now.isDown(stage, Tier.FALLBACK);
    return skip && providers.fallback() != null ? Tier.FALLBACK : Tier.PRIMARY;
  }

  void observe(String callId, Observation observation) {
    if (observation instanceof Observation.AttemptStarted(Attempt attempt)) {
      update(attempt, state -> state.tokens += attempt.retry() ? -1 : TOKENS_A_REQUEST);
    } else if (observation instanceof Observation.Retrying(Attempt next, Failure cause)) {
      // A prompt can cause an empty answer, and one client must not spend what all calls share.
      if (next.retry() && cause.kind() == Failure.Kind.EMPTY) {
        update(next, state -> state.tokens++);
      }
    } else if (observation
        instanceof Observation.AttemptEnded(Attempt attempt, _, Failure failure)) {
      if (failure == null) {
        update(
            attempt,
            state -> {
              state.failures = 0;
              state.tokens += attempt.retry() ? 1 : 0;
            });
      } else if (showsOutage(attempt.stage(), failure)) {
        update(attempt, state -> state.fail(callId, failure));
      }
    }
  }

  /// What one client can bring about, as with a wrong voice or with noise, must not move all calls.
  private static boolean showsOutage(Stage stage, Failure failure) {
    return switch (failure.kind()) {
      case EMPTY -> stage != Stage.RECOGNITION;
      case QUOTA, UNAUTHORIZED, BAD_RESPONSE -> true;
      default -> failure.retryable();
    };
  }

  private void update(Attempt attempt, Consumer<State> change) {
    State state = states.get(new Availability.Key(attempt.stage(), attempt.tier()));
    if (state != null) {
      update(state, change);
    }
  }

  private synchronized void update(State state, Consumer<State> change) {
    boolean wasDown = state.isDown();
    boolean wasOverBudget = state.isOverBudget();
    change.accept(state);
    state.tokens = Math.min(MAX_TOKENS, state.tokens);
    if (state.isDown() != wasDown || state.isOverBudget() != wasOverBudget) {
      availability = new Availability(those(State::isDown), those(State::isOverBudget));
    }
    Scope.Task probe = state.probe;
    if (probe != null && state.isDown() != wasDown) {
      LOG.log(
          wasDown ? System.Logger.Level.INFO : System.Logger.Level.WARNING,
          state.name + (wasDown ? " is back" : " keeps failing, and is skipped until it is back"));
      if (!wasDown && !state.probing) {
        state.probing = true;
        probes.fork("probe", () -> probeWhileDown(state, probe));
      }
    }
  }

  private Set<Availability.Key> those(Predicate<State> wanted) {
    return states.entrySet().stream()
        .filter(entry -> wanted.test(entry.getValue()))
        .map(Map.Entry::getKey)
        .collect(Collectors.toUnmodifiableSet());
  }

  /// Asks less often as the outage goes on.
  private void probeWhileDown(State state, Scope.Task probe) throws InterruptedException {
    long since = System.nanoTime();
    do {
      long gap = (System.nanoTime() - since) / 20;
      Thread.sleep(
          Duration.ofNanos(
              Math.clamp(gap, SHORTEST_PROBE_GAP.toNanos(), LONGEST_PROBE_GAP.toNanos())));
      try {
        probe.run();
        update(state, back -> back.failures = 0);
      } catch (RuntimeException _) {
        // It is still down.
      }
    } while (staysProbed(state));
  }

  private synchronized boolean staysProbed(State state) {
    state.probing = state.isDown();
    return state.probing;
  }

  @Override
  public void close() {
    probes.close();
  }
}
