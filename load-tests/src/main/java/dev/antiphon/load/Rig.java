package dev.antiphon.load;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/// A driver, a server and its simulators, which measure one load after another. Calls stay
/// connected from each to the next.
final class Rig {
  static final int IDLE_CALLS = 6;

  /// From the start of a remark to the end of its reply: by then new calls weigh in full.
  private static final Duration SETTLE = Duration.ofSeconds(8);

  /// Enough where the load has grown by a tenth or less.
  private static final Duration SHORT_SETTLE = Duration.ofSeconds(3);

  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration RECOVERY_LIMIT = Duration.ofSeconds(30);
  private static final double RESTING_CPU = 0.15;
  private static final int FIRST_WARM_CALLS = 30;
  private static final double WARM_CPU = 0.8;
  private static final Duration WARM_ROUND = Duration.ofSeconds(8);

  /// How a step is run.
  enum Purpose {
    /// It ends as soon as it has certainly failed.
    SEARCH,
    /// The same, but if it holds the heap is weighed.
    CONFIRM,
    /// It runs to its end, and the heap is weighed.
    OBSERVE,
    /// The same with no weighing, which would spare the server a collection of its own.
    WATCH;

    boolean runsToItsEnd() {
      return this == OBSERVE || this == WATCH;
    }
  }

  private final Driver driver;
  private final Cycle cycle;
  private final Gauges server;
  private final Simulators simulators;
  private final Consumer<String> progress;

  private Optional<Step> idle = Optional.empty();
  private int mostCalls;
  private boolean strained;
  private boolean swamped;

  Rig(Driver driver, Cycle cycle, Gauges server, Simulators simulators, Consumer<String> progress) {
    this.driver = driver;
    this.cycle = cycle;
    this.server = server;
    this.simulators = simulators;
    this.progress = progress;
  }

  /// Gives a compiler the work to learn from, in rounds that grow toward most of the core. Returns
  /// the number of calls that the last round suggests for that.
  int warmUp(Duration length, int maxCalls) throws IOException, InterruptedException {
    int calls = Math.min(FIRST_WARM_CALLS, maxCalls);
    for (Duration left = length; left.isPositive(); left = left.minus(WARM_ROUND)) {
      progress.accept("warming up with " + calls + " calls");
      try {
        driver.setCalls(calls);
      } catch (IOException e) {
        if (driver.calls() == 0) {
          throw new IOException("the server refused the first call: " + e.getMessage(), e);
        }
      }
      var meter = new Meter(server);
      Thread.sleep(left.compareTo(WARM_ROUND) < 0 ? left : WARM_ROUND);
      double cpu = meter.read().server();
      double growth = Double.isNaN(cpu) ? 1 : Math.clamp(WARM_CPU / cpu, 0.8, 3);
      calls = Math.clamp(Math.round(driver.calls() * growth), 1, maxCalls);
    }
    return calls;
  }

  /// Measures the wait and the memory that later steps are compared with.
  Step measureIdle() throws IOException, InterruptedException {
    idle = Optional.empty();
    recover();
    Step step = measure(IDLE_CALLS, cycle.duration().multipliedBy(2), Purpose.OBSERVE);
    idle = Optional.of(step);
    return step;
  }

  Step measure(int calls, Duration length, Purpose purpose)
      throws IOException, InterruptedException {
    if (swamped) {
      recover();
    }
    progress.accept(calls + " calls for " + length.toSeconds() + " s");
    driver.judgeBy(Tally.unwatched());
    boolean gentle = !strained && (calls <= 1.1 * driver.calls() || calls <= IDLE_CALLS);
    Optional<String> refusal = attempt(() -> driver.setCalls(calls));
    mostCalls = Math.max(mostCalls, driver.calls());
    Duration settle = refusal.isPresent() ? Duration.ZERO : gentle ? SHORT_SETTLE : SETTLE;
    long from = System.nanoTime() + settle.toNanos();
    int cycles = (int) Math.ceilDiv(length.toNanos(), cycle.duration().toNanos());
    double idleWait = idle.map(step -> step.replies().p95()).orElse(Double.NaN);
    var tally = new Tally(from, length, calls * cycles * cycle.remarks.size(), idleWait);
    refusal.ifPresent(tally::fault);
    if (driver.takeLostCalls() > 0 && !strained) {
      tally.fault("a call was lost since the last step");
    }
    driver.judgeBy(tally);
    if (refusal.isEmpty() && driver.calls() < calls) {
      attempt(() -> driver.setCalls(calls)).ifPresent(tally::fault);
    }
    Thread.sleep(Duration.ofNanos(from - System.nanoTime()));

    simulators.takeRefusals();
    simulators.takeLongestWrite();
    var meter = new Meter(server);
    int[] slowClosed = {0};
    boolean toTheEnd = purpose.runsToItsEnd() && refusal.isEmpty();
    while (tally.covers(System.nanoTime()) && (toTheEnd || !tally.isLost())) {
      Thread.sleep(POLL);
      attempt(() -> slowClosed[0] += driver.redialSlowConsumers()).ifPresent(tally::fault);
    }
    Meter.Reading cpu = meter.read();
    double resident = server.residentBytes();
    // Every turn has a deadline, unless its call was lost, which is a fault.
    do {
      Thread.sleep(POLL);
      driver.requireAlive();
    } while (tally.hasOpenTurns() && (toTheEnd ? !tally.hasFaults() : !tally.isLost()));
    driver.judgeBy(Tally.unwatched());
    simulators.takeRefusals().forEach(why -> tally.fault("the simulators refused: " + why));

    Optional<String> voidness = tally.voidness();
    Optional<String> failure = tally.failure();
    Tally.Figures figures = tally.figures();
    double longestWrite = simulators.takeLongestWrite().toNanos() / 1e6;
    strained = failure.isPresent();
    swamped = strained && !purpose.runsToItsEnd();
    boolean weigh =
        (toTheEnd && purpose == Purpose.OBSERVE)
            || (purpose == Purpose.CONFIRM && failure.isEmpty() && voidness.isEmpty());
    return new Step(
        calls,
        cpu.seconds(),
        voidness.isPresent()
            ? Step.Verdict.VOID
            : failure.isPresent() ? Step.Verdict.FAILS : Step.Verdict.HOLDS,
        voidness
            .map(why -> why + failure.map(also -> "; also, " + also).orElse(""))
            .or(() -> failure)
            .orElse(""),
        figures,
        cpu.server(),
        cpu.driver(),
        memory(calls, resident, weigh ? server.liveHeapBytes() : Double.NaN),
        longestWrite,
        slowClosed[0]);
  }

  private Step.Memory memory(int calls, double resident, double heap) {
    double perCall =
        idle.filter(_ -> calls > IDLE_CALLS)
            .map(Step::memory)
            .map(
                base ->
                    // A process seldom returns memory, so what is resident is from its most calls.
                    Double.isNaN(base.liveHeap())
                        ? (resident - base.resident()) / (mostCalls - IDLE_CALLS)
                        : (heap - base.liveHeap()) / (calls - IDLE_CALLS))
            .orElse(Double.NaN);
    return new Step.Memory(resident, heap, perCall);
  }

  /// Hangs up every call, and waits for the server to work off its backlog.
  private void recover() throws IOException, InterruptedException {
    driver.setCalls(0);
    long start = System.nanoTime();
    Meter meter;
    do {
      meter = new Meter(server);
      Thread.sleep(Duration.ofSeconds(1));
    } while (meter.read().server() > RESTING_CPU
        && System.nanoTime() - start < RECOVERY_LIMIT.toNanos());
    driver.takeLostCalls();
    strained = false;
    swamped = false;
  }

  private interface Dialling {
    void run() throws IOException, InterruptedException;
  }

  private static Optional<String> attempt(Dialling dialling) throws InterruptedException {
    try {
      dialling.run();
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of("a call was refused: " + e.getMessage());
    }
  }
}
