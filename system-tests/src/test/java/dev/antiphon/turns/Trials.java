package dev.antiphon.turns;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/// Runs a measurement's calls, a few at a time.
final class Trials {
  private static final int AT_ONCE = 6;

  /// One call, given its place in the list.
  interface Trial<I, R> {
    R run(int index, I input) throws Exception;
  }

  private Trials() {}

  static <I, R> List<R> run(List<I> inputs, Trial<I, R> trial) throws Exception {
    try (var threads = Executors.newFixedThreadPool(AT_ONCE)) {
      List<Future<R>> runs =
          IntStream.range(0, inputs.size())
              .mapToObj(i -> threads.submit(() -> trial.run(i, inputs.get(i))))
              .toList();
      var results = new ArrayList<R>();
      for (Future<R> run : runs) {
        results.add(run.get());
      }
      return results;
    }
  }
}
