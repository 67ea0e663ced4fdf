package dev.antiphon.load;

import static dev.antiphon.load.StepTable.number;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// What one provider's outage did to the calls, as a verdict and a row of a table.
///
/// @param turns those from just before the kill until calls were back
/// @param served the stage's requests in that time
/// @param backAfter from the restart; empty if calls did not return
/// @param refusals by any simulator
record OutageResult(
    String stage,
    WindowStats turns,
    Served served,
    Optional<Duration> backAfter,
    int lostCalls,
    List<String> refusals) {
  static final String HEAD =
      """
      | Stage | Turns | Unanswered | Failed | p50 ms | p99 ms | Max ms | First % | Fallback % | Back s | Verdict |
      | ----- | ----: | ---------: | -----: | -----: | -----: | -----: | ------: | ---------: | -----: | ------- |\
      """;

  /// How many requests each of a stage's providers answered.
  record Served(long first, long fallback) {
    Served since(Served earlier) {
      return new Served(first - earlier.first, fallback - earlier.fallback);
    }
  }

  /// Why it was not survived, or empty.
  Optional<String> failure() {
    if (turns.figures().turns() == 0) {
      return Optional.of("no turn was taken");
    } else if (lostCalls > 0) {
      return Optional.of("calls were lost");
    } else if (turns.losses().unanswered() > 0) {
      return Optional.of("turns went unanswered");
    }
    return backAfter.isPresent() ? Optional.empty() : Optional.of("calls did not return");
  }

  String row() {
    WindowStats.Figures waits = turns.figures();
    WindowStats.Losses losses = turns.losses();
    double requests = served.first + served.fallback;
    return "| %-5s | %5d | %10d | %6d | %6s | %6s | %6s | %7s | %10s | %6s | %s |"
        .formatted(
            stage,
            waits.turns(),
            losses.unanswered(),
            losses.failed(),
            number(waits.p50(), 0),
            number(waits.p99(), 0),
            number(losses.longestWaitMillis(), 0),
            number(100 * served.first / requests, 0),
            number(100 * served.fallback / requests, 0),
            number(backAfter.map(time -> time.toMillis() / 1e3).orElse(Double.NaN), 1),
            failure().map(why -> "fails: " + why).orElse("survived"));
  }

  /// All else that went wrong, whether or not it decides the verdict.
  List<String> notes() {
    var notes = new ArrayList<String>();
    turns.failure().ifPresent(notes::add);
    turns.whyVoid().ifPresent(notes::add);
    refusals.stream().distinct().forEach(why -> notes.add("the simulators refused: " + why));
    return notes;
  }
}
