package dev.antiphon.load;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/// Measures one load after another on one server. Calls stay connected between steps.
final class StepRunner {
  static final int IDLE_CALLS = 6;

  /// From the start of an utterance to the end of its reply: by then new calls cost in full.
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
    /// The same, but if it holds the live heap is measured.
    CONFIRM,
    /// It runs to its end, and the live heap is measured.
    OBSERVE,
    /// The same without measuring the heap, since that forces a collection and would hide the
    /// server's own.
    WATCH;

    boolean runsToItsEnd() {
      return this == OBSERVE || this == WATCH;
    }
  }

  private final LoadDriver driver;
  private final AudioCycle cycle;
  private final ResourceUsage server;
  private final LoadSimulators simulators;
  private final Consumer<String> progress;

  private Optional<LoadStep> idle = Optional.empty();
  private int mostCalls;
  private boolean lastStepFailed;
  private boolean needsRecovery;

  StepRunner(
      LoadDriver driver,
      AudioCycle cycle,
      ResourceUsage server,
      LoadSimulators simulators,
      Consumer<String> progress) {
    this.driver = driver;
    this.cycle = cycle;
    this.server = server;
    this.simulators = simulators;
    this.progress = progress;
  }

  /// Warms up the server's JIT compiler, in rounds whose load grows toward 80% of the core. Returns
  /// the number of calls that would take that much, going by the last round.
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
      var meter = new CpuMeter(server);
      Thread.sleep(left.compareTo(WARM_ROUND) < 0 ? left : WARM_ROUND);
      double cpu = meter.read().server();
      double growth = Double.isNaN(cpu) ? 1 : Math.clamp(WARM_CPU / cpu, 0.8, 3);
      calls = Math.clamp(Math.round(driver.calls() * growth), 1, maxCalls);
    }
    return calls;
  }

  /// Measures the wait and the memory that later steps are compared with.
  LoadStep measureIdle() throws IOException, InterruptedException {
    idle = Optional.empty();
    recover();
    LoadStep step = measure(IDLE_CALLS, cycle.duration().multipliedBy(2), Purpose.OBSERVE);
    idle = Optional.of(step);
    return step;
  }

  LoadStep measure(int calls, Duration length, Purpose purpose)
      throws IOException, InterruptedException {
    if (needsRecovery) {
      recover();
    }
    progress.accept(calls + " calls for " + length.toSeconds() + " s");
    driver.judgeBy(WindowStats.unjudged());
    boolean smallRise = !lastStepFailed && (calls <= 1.1 * driver.calls() || calls <= IDLE_CALLS);
    Optional<String> refusal = attempt(() -> driver.setCalls(calls));
    mostCalls = Math.max(mostCalls, driver.calls());
    Duration settle = refusal.isPresent() ? Duration.ZERO : smallRise ? SHORT_SETTLE : SETTLE;
    long from = System.nanoTime() + settle.toNanos();
    int cycles = (int) Math.ceilDiv(length.toNanos(), cycle.duration().toNanos());
    double idleWait = idle.map(step -> step.replies().p95()).orElse(Double.NaN);
    var stats = new WindowStats(from, length, calls * cycles * cycle.utterances.size(), idleWait);
    refusal.ifPresent(stats::fault);
    if (driver.takeLostCalls() > 0 && !lastStepFailed) {
      stats.fault("a call was lost since the last step");
    }
    driver.judgeBy(stats);
    if (refusal.isEmpty() && driver.calls() < calls) {
      attempt(() -> driver.setCalls(calls)).ifPresent(stats::fault);
    }
    Thread.sleep(Duration.ofNanos(from - System.nanoTime()));

    simulators.takeRefusals();
    simulators.takeLongestWrite();
    var meter = new CpuMeter(server);
    int[] slowClosed = {0};
    boolean toTheEnd = purpose.runsToItsEnd() && refusal.isEmpty();
    while (stats.covers(System.nanoTime()) && (toTheEnd || !stats.mustFail())) {
      Thread.sleep(POLL);
      attempt(() -> slowClosed[0] += driver.redialSlowConsumers()).ifPresent(stats::fault);
    }
    CpuMeter.Reading cpu = meter.read();
    double resident = server.residentBytes();
    // Every turn has a deadline, unless its call was lost, which is a fault.
    do {
      Thread.sleep(POLL);
      driver.requireAlive();
    } while (stats.hasOpenTurns() && (toTheEnd ? !stats.hasFaults() : !stats.mustFail()));
    driver.judgeBy(WindowStats.unjudged());
    simulators.takeRefusals().forEach(why -> stats.fault("the simulators refused: " + why));

    Optional<String> whyVoid = stats.whyVoid();
    Optional<String> failure = stats.failure();
    WindowStats.Figures figures = stats.figures();
    double longestWrite = simulators.takeLongestWrite().toNanos() / 1e6;
    lastStepFailed = failure.isPresent();
    needsRecovery = lastStepFailed && !purpose.runsToItsEnd();
    boolean measureHeap =
        (toTheEnd && purpose == Purpose.OBSERVE)
            || (purpose == Purpose.CONFIRM && failure.isEmpty() && whyVoid.isEmpty());
    return new LoadStep(
        calls,
        cpu.seconds(),
        whyVoid.isPresent()
            ? LoadStep.Verdict.VOID
            : failure.isPresent() ? LoadStep.Verdict.FAILS : LoadStep.Verdict.HOLDS,
        whyVoid
            .map(why -> why + failure.map(also -> "; also, " + also).orElse(""))
            .or(() -> failure)
            .orElse(""),
        figures,
        cpu.server(),
        cpu.driver(),
        memory(calls, resident, measureHeap ? server.liveHeapBytes() : Double.NaN),
        longestWrite,
        slowClosed[0]);
  }

  private LoadStep.Memory memory(int calls, double resident, double heap) {
    double perCall =
        idle.filter(_ -> calls > IDLE_CALLS)
            .map(LoadStep::memory)
            .map(
                base ->
                    // A process seldom returns memory, so its resident size reflects its peak load.
                    Double.isNaN(base.liveHeap())
                        ? (resident - base.resident()) / (mostCalls - IDLE_CALLS)
                        : (heap - base.liveHeap()) / (calls - IDLE_CALLS))
            .orElse(Double.NaN);
    return new LoadStep.Memory(resident, heap, perCall);
  }

  /// Hangs up every call, and waits for the server to work off its backlog.
  private void recover() throws IOException, InterruptedException {
    driver.setCalls(0);
    long start = System.nanoTime();
    CpuMeter meter;
    do {
      meter = new CpuMeter(server);
      Thread.sleep(Duration.ofSeconds(1));
    } while (meter.read().server() > RESTING_CPU
        && System.nanoTime() - start < RECOVERY_LIMIT.toNanos());
    driver.takeLostCalls();
    lastStepFailed = false;
    needsRecovery = false;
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
