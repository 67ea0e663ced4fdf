package dev.antiphon.internal.cli.score;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.TurnCoordinator;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/// Measurements of people talking to a voice agent, played through the engine in virtual time. They
/// hold each pause's length, and what the text rules and Smart Turn said there.
class RealPausesTest {
  private static final TurnPlayer.Delays DELAYS = new TurnPlayer.Delays(300, 200);
  private static final int SPEECH_MILLIS = 1_500;
  private static final int ONSET_MILLIS = 96;
  private static final int STOP_MILLIS = 256;

  private record Pause(long millis, String verdict, double sound) {}

  private record MeasuredTurn(List<Pause> pauses) implements SpokenTurn {
    @Override
    public List<Speech> speech() {
      var speech = new ArrayList<Speech>();
      long start = 1_000;
      for (Pause pause : pauses) {
        long stop = start + SPEECH_MILLIS;
        speech.add(new Speech(start, start + ONSET_MILLIS, stop, stop + STOP_MILLIS));
        start = stop + pause.millis;
      }
      return speech;
    }

    @Override
    public long endMillis() {
      return speech().getLast().stop();
    }

    /// The last word is the verdict.
    @Override
    public String text(int first, int last) {
      return "and so ".repeat(last - first + 1) + pauses.get(last).verdict;
    }

    @Override
    public double sound(int first, int last) {
      return pauses.get(last).sound;
    }
  }

  private static final class MeasuredVerdicts implements EndOfTurnClassifier {
    @Override
    public Result classify(Request request) {
      String text = request.transcript();
      String verdict = text.substring(text.lastIndexOf(' ') + 1).toUpperCase(Locale.ROOT);
      return new Result(Status.valueOf(verdict), 0.9, 0, "measured");
    }

    @Override
    public boolean isInstant() {
      return true;
    }
  }

  @Test
  void fewTurnsAreCutIntoAndTheWaitIsShort() throws Exception {
    TurnScore votes = score(true);
    TurnScore textAlone = score(false);

    assertThat(votes.turns()).isEqualTo(50);
    assertThat(votes.unanswered()).isZero();
    assertThat(votes.cutPercent()).isLessThanOrEqualTo(15).isLessThan(textAlone.cutPercent());
    assertThat(votes.meanWaitMillis()).isLessThanOrEqualTo(900);
  }

  private static TurnScore score(boolean scored) throws Exception {
    var turns = new TreeMap<String, List<Pause>>();
    List<String> lines = Files.readAllLines(Prerequisites.outsideData("turns/real-pauses.csv"));
    for (String line : lines.subList(1, lines.size())) {
      String[] cells = line.split(",", -1);
      long millis = cells[1].isEmpty() ? 0 : Long.parseLong(cells[1]);
      turns
          .computeIfAbsent(cells[0], _ -> new ArrayList<>())
          .add(new Pause(millis, cells[3], Double.parseDouble(cells[5])));
    }
    TurnCoordinator managers = TurnCoordinator.builder().endOfTurn(new MeasuredVerdicts()).build();
    var results = new ArrayList<TurnPlayer.Result>();
    for (List<Pause> pauses : turns.values()) {
      results.add(TurnPlayer.play(new MeasuredTurn(pauses), managers, "en", scored, DELAYS));
    }
    TurnScore score = TurnScore.of(results);
    System.out.printf(
        Locale.ROOT,
        "%s: %.0f%% of turns cut into; wait %d ms on average, median %d%n",
        scored ? "Sound and text" : "Text alone",
        score.cutPercent(),
        score.meanWaitMillis(),
        score.medianWaitMillis());
    return score;
  }
}
