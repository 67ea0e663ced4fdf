package dev.antiphon.internal.cli.score;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/// The work of the `score` command: runs two classifiers over a case file, one case at a time.
public record ScoreRun(Predictor predictor) {
  /// Enough decisions for the JIT compiler, so that the latency is that of a running server.
  private static final int WARM_UP_DECISIONS = 3000;

  /// Prints a report to `out`, or with `json` one object for each case. Faults go to `err`.
  ///
  /// @return the exit status: 0, 1 if a classifier failed on any case, or 2 if the file is unusable
  public int run(Path file, boolean json, PrintWriter out, PrintWriter err)
      throws InterruptedException {
    try {
      return score(CaseFile.read(file), json, out, err);
    } catch (IOException e) {
      err.println(ScoreReport.oneLine("Cannot score " + file + ": " + e.getMessage()));
      return 2;
    } finally {
      out.flush();
      err.flush();
    }
  }

  private int score(List<Case> cases, boolean json, PrintWriter out, PrintWriter err)
      throws InterruptedException {
    warmUp(cases);
    var outcomes = new ArrayList<CaseResult>();
    for (Case subject : cases) {
      CaseResult outcome = predictor.predict(subject);
      outcomes.add(outcome);
      if (outcome.error() != null) {
        err.println(
            ScoreReport.oneLine(subject.id() + ": the classifier failed: " + outcome.error()));
      }
      if (json) {
        out.println(toJson(outcome));
      }
    }
    if (!json) {
      ScoreReport.print(outcomes, out);
    }
    return outcomes.stream().anyMatch(outcome -> outcome.error() != null) ? 1 : 0;
  }

  /// Only instant classifiers are asked more than once, since a remote one charges for each answer.
  private void warmUp(List<Case> cases) throws InterruptedException {
    List<Case> free = cases.stream().filter(this::isInstant).toList();
    for (int i = 0; i < WARM_UP_DECISIONS && !free.isEmpty(); i++) {
      predictor.predict(free.get(i % free.size()));
    }
  }

  private boolean isInstant(Case subject) {
    return switch (subject.task()) {
      case COMPLETENESS -> predictor.endOfTurn().isInstant();
      case INTERRUPTION -> predictor.interruption().isInstant();
    };
  }

  private static ObjectNode toJson(CaseResult outcome) {
    Case subject = outcome.subject();
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("id", subject.id())
            .put("predicted", outcome.predicted())
            .put("task", subject.task().title())
            .put("label", subject.label())
            .put("scored", subject.isScored())
            .put("source", outcome.source())
            .put("latency_ms", Math.round(outcome.nanos() / 1e3) / 1e3);
    return outcome.error() == null ? json : json.put("error", outcome.error());
  }
}
