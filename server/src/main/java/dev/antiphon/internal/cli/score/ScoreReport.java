package dev.antiphon.internal.cli.score;

import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/// Writes outcomes for people: accuracy by task and label, latency, and each miss.
final class ScoreReport {
  private ScoreReport() {}

  static void print(List<CaseResult> outcomes, PrintWriter out) {
    for (Case.Task task : Case.Task.values()) {
      List<CaseResult> ofTask = having(outcomes, outcome -> outcome.subject().task() == task);
      if (!ofTask.isEmpty()) {
        printTask(task, ofTask, out);
      }
    }
    List<CaseResult> misses = having(outcomes, o -> o.subject().isScored() && !o.isRight());
    out.println(misses.isEmpty() ? "No misses." : "Misses:");
    for (CaseResult miss : misses) {
      Case subject = miss.subject();
      String got = miss.error() == null ? miss.predicted() : "an error";
      out.println(
          oneLine(
              "  %s: expected %s, got %s: %s"
                  .formatted(subject.id(), subject.label(), got, subject.transcript())));
    }
  }

  private static void printTask(Case.Task task, List<CaseResult> outcomes, PrintWriter out) {
    out.println(accuracy(task.title(), having(outcomes, o -> o.subject().isScored())));
    for (String label : task.labels) {
      List<CaseResult> labelled = having(outcomes, o -> o.subject().label().equals(label));
      if (labelled.isEmpty()) {
        continue;
      }
      if (labelled.getFirst().subject().isScored()) {
        out.println(accuracy("  " + label, labelled));
      } else {
        String ids = labelled.stream().map(o -> o.subject().id()).collect(Collectors.joining(", "));
        out.println(oneLine("  %-13s %d left out: %s".formatted(label, labelled.size(), ids)));
      }
    }
    long[] nanos = outcomes.stream().mapToLong(CaseResult::nanos).sorted().toArray();
    out.printf(
        Locale.ROOT,
        "  latency       p50 %.3f ms, p90 %.3f ms, p99 %.3f ms, max %.3f ms%n%n",
        millis(nanos, 0.5),
        millis(nanos, 0.9),
        millis(nanos, 0.99),
        millis(nanos, 1));
  }

  private static String accuracy(String title, List<CaseResult> outcomes) {
    if (outcomes.isEmpty()) {
      return "%-15s nothing to score".formatted(title);
    }
    int right = having(outcomes, CaseResult::isRight).size();
    return String.format(
        Locale.ROOT,
        "%-15s %5.1f%%  %d of %d",
        title,
        100.0 * right / outcomes.size(),
        right,
        outcomes.size());
  }

  private static double millis(long[] sortedNanos, double share) {
    return sortedNanos[(int) Math.ceil(share * sortedNanos.length) - 1] / 1e6;
  }

  private static List<CaseResult> having(List<CaseResult> outcomes, Predicate<CaseResult> test) {
    return outcomes.stream().filter(test).toList();
  }

  /// Keeps a file's text from breaking lines or steering the terminal.
  static String oneLine(String text) {
    return text.replaceAll("\\p{Cc}", " ");
  }
}
