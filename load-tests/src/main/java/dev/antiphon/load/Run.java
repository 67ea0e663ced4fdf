package dev.antiphon.load;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// Everything that is measured of one server: warm-up, idle, then fixed loads or a climb.
final class Run {
  private static final int SEARCH_TURNS = 20;
  private static final int MAX_CYCLES = 4;
  private static final int IDLE_TRIES = 3;

  /// @param steps all but the idle one
  /// @param limit empty for fixed loads
  record Result(String server, Optional<Step> idle, List<Step> steps, Optional<Climb.Limit> limit) {
    boolean succeeded() {
      return limit
          .map(found -> found.calls() > 0)
          .orElseGet(() -> steps.stream().allMatch(Step::holds));
    }
  }

  private final Options options;
  private final Cycle cycle;
  private final Report report;
  private final Table table;
  private final List<Step> steps = new ArrayList<>();

  private Run(Options options, Cycle cycle, Report report) {
    this.options = options;
    this.cycle = cycle;
    this.report = report;
    table = new Table(options.bargeIns, options.slowConsumers);
  }

  static Result of(Target target, Options options, Cycle cycle, Report report)
      throws IOException, InterruptedException {
    try (var driver = new Driver(target.dialler(), cycle, options.slowConsumers)) {
      var rig = new Rig(driver, cycle, target.gauges(), target.simulators(), report::progress);
      return new Run(options, cycle, report).measure(target, rig);
    }
  }

  private Result measure(Target target, Rig rig) throws IOException, InterruptedException {
    int most = options.mostCalls();
    int first =
        target.compilesAsItRuns()
            ? rig.warmUp(Duration.ofSeconds(options.warmUp), most)
            : rig.warmUp(cycle.duration(), Rig.IDLE_CALLS);
    report.line("\n## " + target.name() + "\n\n" + table.head());
    Optional<Step> idle = options.noIdle ? Optional.empty() : Optional.of(idle(rig));
    if (!options.calls.isEmpty()) {
      observe(rig);
      return new Result(target.name(), idle, steps, Optional.empty());
    }
    Step base = idle.orElseThrow();
    if (!base.holds()) {
      throw new IOException("there is no idle wait to compare with: " + base.why());
    }
    if (!target.compilesAsItRuns() && base.serverCpu() > 0) {
      first = (int) Math.ceil(0.8 * base.calls() / base.serverCpu());
    } else if (options.from > 0) {
      first = options.from;
    }
    Climb.Limit limit =
        new Climb((calls, confirming) -> step(rig, calls, confirming), most).from(first);
    report.line("\n" + target.name() + " holds " + limit.describe() + ".");
    return new Result(target.name(), idle, steps, Optional.of(limit));
  }

  private Step idle(Rig rig) throws IOException, InterruptedException {
    Step idle;
    int tries = 0;
    do {
      idle = rig.measureIdle();
      report.line(table.row(idle, "idle, "));
    } while (!idle.holds() && options.calls.isEmpty() && ++tries < IDLE_TRIES);
    return idle;
  }

  private void observe(Rig rig) throws IOException, InterruptedException {
    for (int calls : options.calls) {
      for (int left = options.seconds; left > 0; left -= options.interval) {
        var length = Duration.ofSeconds(Math.min(left, options.interval));
        boolean firstOrLast = left == options.seconds || left <= options.interval;
        Rig.Purpose purpose = firstOrLast ? Rig.Purpose.OBSERVE : Rig.Purpose.WATCH;
        record(rig.measure(calls, length, purpose), "");
      }
    }
  }

  private Step step(Rig rig, int calls, boolean confirming)
      throws IOException, InterruptedException {
    int cycles = confirming ? MAX_CYCLES : Math.min(Math.ceilDiv(SEARCH_TURNS, calls), MAX_CYCLES);
    Rig.Purpose purpose = confirming ? Rig.Purpose.CONFIRM : Rig.Purpose.SEARCH;
    Step step = rig.measure(calls, cycle.duration().multipliedBy(cycles), purpose);
    record(step, confirming ? "confirming, " : "");
    return step;
  }

  private void record(Step step, String note) throws IOException {
    steps.add(step);
    report.line(table.row(step, note));
  }
}
