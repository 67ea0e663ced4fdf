package dev.antiphon.load;

import java.io.IOException;
import java.util.Optional;
import java.util.TreeSet;

/// The search for the largest load that holds, to within 5% or one call.
final class Climb {
  private static final double PRECISION = 0.05;
  private static final double AIMED_CPU = 0.95;
  private static final double MAX_GROWTH = 6;
  private static final double FIRST_STRIDE = 0.1;
  private static final int MAX_STEPS = 30;
  private static final int TRIES_WHEN_VOID = 3;
  private static final double SATURATED_DRIVER = 0.9;

  interface Trial {
    /// Measures one load.
    ///
    /// @param confirming whether this load is the answer if it holds, and so gets a longer look
    Step run(int calls, boolean confirming) throws IOException, InterruptedException;
  }

  /// @param step the confirming step, or empty if no load was confirmed
  /// @param caveat why the server may hold more, or empty if a load just above failed
  record Limit(Optional<Step> step, String caveat) {
    int calls() {
      return step.map(Step::calls).orElse(0);
    }

    String describe() {
      return caveat.isEmpty()
          ? calls() + " calls"
          : "at least " + calls() + " calls (" + caveat + ")";
    }
  }

  private final Trial trial;
  private final int maxCalls;
  private final TreeSet<Integer> held = new TreeSet<>();

  /// The least load that is out of reach.
  private int ceiling;

  private String caveat;
  private double stride = FIRST_STRIDE;

  Climb(Trial trial, int maxCalls) {
    this.trial = trial;
    this.maxCalls = maxCalls;
    ceiling = Integer.MAX_VALUE;
    caveat = "the most that --max-calls allows";
  }

  Limit from(int first) throws IOException, InterruptedException {
    int calls = Math.min(first, maxCalls);
    for (int steps = 0; steps < MAX_STEPS && calls > 0; steps++) {
      boolean confirming = isCloseEnough(calls);
      Step step = runUntilValid(calls, confirming);
      if (step.verdict() == Step.Verdict.FAILS) { // One bad moment must not set the ceiling.
        step = runUntilValid(calls, confirming);
      }
      if (step.holds() && confirming) {
        return new Limit(Optional.of(step), caveat);
      }
      // A load that held once and failed its confirmation is close to the limit.
      boolean nearMiss = held.contains(calls);
      if (step.holds()) {
        held.add(calls);
      } else {
        ceiling = calls;
        caveat = step.verdict() == Step.Verdict.VOID ? "at " + calls + ", " + step.why() : "";
        held.tailSet(calls).clear();
      }
      calls = next(step, nearMiss);
    }
    return new Limit(Optional.empty(), calls > 0 ? "the search did not settle" : caveat);
  }

  private Step runUntilValid(int calls, boolean confirming)
      throws IOException, InterruptedException {
    Step step;
    int tries = 0;
    do {
      step = trial.run(calls, confirming);
    } while (step.verdict() == Step.Verdict.VOID
        && step.driverCpu() < SATURATED_DRIVER
        && ++tries < TRIES_WHEN_VOID);
    return step;
  }

  private int next(Step last, boolean nearMiss) {
    if (ceiling == Integer.MAX_VALUE) {
      return (int) Math.min(maxCalls, Math.max(last.calls() + 1, last.calls() * growth(last)));
    }
    int justBelow = Math.min(ceiling - 1, (int) Math.ceil(ceiling / (1 + PRECISION)));
    if (nearMiss && (held.isEmpty() || held.last() < justBelow)) {
      return justBelow;
    }
    if (held.isEmpty()) {
      stride = Math.min(0.5, 2 * stride);
      return Math.min(justBelow, (int) Math.ceil(ceiling * (1 - stride)));
    }
    int floor = held.last();
    if (isCloseEnough(floor)) {
      return floor;
    }
    return Math.clamp(Math.round(Math.sqrt((double) floor * ceiling)), floor + 1, justBelow);
  }

  /// A busy server batches its work, and so may hold far more than its CPU suggests. Once that is
  /// nearly all used, each stride is twice the last.
  private double growth(Step last) {
    double byCpu = Double.isNaN(last.serverCpu()) ? 2 : AIMED_CPU / last.serverCpu();
    if (byCpu > 1 + stride) {
      return Math.min(byCpu, MAX_GROWTH);
    }
    double growth = 1 + stride;
    stride = Math.min(1, 2 * stride);
    return growth;
  }

  private boolean isCloseEnough(int calls) {
    return calls == maxCalls || ceiling - calls <= Math.max(1, PRECISION * calls);
  }
}
