package dev.antiphon.internal.cli.score;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.turn.internal.language.LocalClassifiers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalAccuracyTest {
  private static final double FLOOR = 0.9;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "english.jsonl",
        "chinese.jsonl",
        "english-held-out.jsonl",
        "chinese-held-out.jsonl"
      })
  void ourOwnCasesReachTheFloorOnEachTask(String name) throws Exception {
    assertFloor(Path.of(getClass().getResource(name).toURI()), Case.Task.values());
  }

  @Test
  void theOpenRealtimeCasesReachTheFloorOnEachTask() throws Exception {
    assertFloor(Prerequisites.outsideData("turns/turn_taking_v2.jsonl"), Case.Task.values());
    assertFloor(
        Prerequisites.outsideData("turns/zh_semantic_completeness_v1.jsonl"),
        Case.Task.COMPLETENESS);
  }

  @Test
  void realConsultationsStayNearTheirMeasuredAccuracy() throws Exception {
    assertFloor(
        0.83, Prerequisites.outsideData("turns/primock-pauses.jsonl"), Case.Task.COMPLETENESS);
    assertFloor(
        0.88, Prerequisites.outsideData("turns/primock-overlaps.jsonl"), Case.Task.INTERRUPTION);
  }

  private static void assertFloor(Path file, Case.Task... tasks) throws Exception {
    assertFloor(FLOOR, file, tasks);
  }

  private static void assertFloor(double floor, Path file, Case.Task... tasks) throws Exception {
    var predictor =
        new Predictor(LocalClassifiers.endOfTurn(), LocalClassifiers.interruption(), 0.8, 0.8);
    var outcomes = new ArrayList<CaseResult>();
    for (Case subject : CaseFile.read(file)) {
      if (subject.isScored()) {
        outcomes.add(predictor.predict(subject));
      }
    }
    for (Case.Task task : tasks) {
      List<CaseResult> ofTask = outcomes.stream().filter(o -> o.subject().task() == task).toList();
      double right = (double) ofTask.stream().filter(CaseResult::isRight).count();
      assertThat(right / ofTask.size()).as("%s of %s", task, file).isBetween(floor, 1.0);
    }
  }
}
