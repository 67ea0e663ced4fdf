package dev.antiphon.load;

import static dev.antiphon.load.StepTable.number;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/// The limits of Pipecat and Antiphon, run by run, and their medians.
final class PipecatComparison {
  record Pair(CapacitySearch.Limit pipecat, CapacitySearch.Limit antiphon) {
    /// NaN if Pipecat's limit is unknown, since a ratio would then overstate ours.
    double ratio() {
      return pipecat.calls() > 0 && pipecat.caveat().isEmpty()
          ? (double) antiphon.calls() / pipecat.calls()
          : Double.NaN;
    }
  }

  private PipecatComparison() {}

  static String summary(List<Pair> pairs) {
    var lines = new ArrayList<String>();
    lines.add("| Run | Pipecat | Antiphon | Ratio |\n|---|---|---|---|");
    for (int i = 0; i < pairs.size(); i++) {
      Pair pair = pairs.get(i);
      lines.add(
          "| %d | %s | %s | %s |"
              .formatted(
                  i + 1,
                  pair.pipecat().describe(),
                  pair.antiphon().describe(),
                  number(pair.ratio(), 1)));
    }
    lines.add("\n| Median, at the limit | Pipecat | Antiphon |\n|---|---:|---:|");
    lines.add(row("Calls", pairs, 0, LoadStep::calls));
    lines.add(row("CPU, ms a call-second", pairs, 2, LoadStep::cpuMillisPerCallSecond));
    lines.add(
        row(
            "Memory a call, MB (Pipecat: resident; Antiphon: live heap)",
            pairs,
            2,
            step -> step.memory().perCall() / 1e6));
    lines.add(row("Resident in all, MB", pairs, 0, step -> step.memory().resident() / 1e6));
    lines.add(
        row(
            "The same over its calls, MB",
            pairs,
            2,
            step -> step.memory().resident() / 1e6 / step.calls()));
    lines.add(row("p95 wait, ms", pairs, 0, step -> step.replies().p95()));
    double ratio = median(pairs.stream().mapToDouble(Pair::ratio));
    boolean lowerBound = pairs.stream().anyMatch(pair -> !pair.antiphon().caveat().isEmpty());
    lines.add(
        Double.isNaN(ratio)
            ? "\nThere is no ratio: Pipecat's limit was not found in every run."
            : "\nAntiphon holds %s%s times Pipecat's calls (the median of %d)."
                .formatted(lowerBound ? "at least " : "", number(ratio, 1), pairs.size()));
    return String.join("\n", lines);
  }

  private static String row(
      String title, List<Pair> pairs, int decimals, ToDoubleFunction<LoadStep> figure) {
    ToDoubleFunction<CapacitySearch.Limit> of =
        limit -> limit.step().map(figure::applyAsDouble).orElse(Double.NaN);
    double pipecat = median(pairs.stream().map(Pair::pipecat).mapToDouble(of));
    double antiphon = median(pairs.stream().map(Pair::antiphon).mapToDouble(of));
    return "| %s | %s | %s |"
        .formatted(title, number(pipecat, decimals), number(antiphon, decimals));
  }

  /// NaN if any value is.
  private static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return Double.isNaN(sorted[sorted.length - 1])
        ? Double.NaN
        : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
