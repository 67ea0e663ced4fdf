package dev.antiphon.internal.cli;

import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.cli.score.Predictor;
import dev.antiphon.internal.cli.score.RecordingsRun;
import dev.antiphon.internal.cli.score.ScoreRun;
import dev.antiphon.internal.cli.score.TurnPlayer;
import dev.antiphon.internal.settings.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "score",
    description = "Run the turn classifiers over labelled cases, or turn-taking over recordings.")
final class ScoreCommand implements Callable<Integer> {
  private static final int MAX_DELAY_MILLIS = 5_000;

  private final Terminal terminal;

  @Parameters(
      paramLabel = "FILE|FOLDER",
      description = "The cases, one JSON object a line; or a folder of recorded turns.")
  Path file = Path.of("");

  @Option(
      names = "--json",
      description = "Print one object a case, with id and predicted, or one a turn.")
  boolean json;

  @Option(
      names = "--recognition-ms",
      paramLabel = "MS",
      description = "For a folder: the time that recognition counts as (300).")
  int recognitionMillis = 300;

  @Option(
      names = "--reply-ms",
      paramLabel = "MS",
      description = "For a folder: the time from asking the agent to the first audio (200).")
  int replyMillis = 200;

  ScoreCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws InterruptedException {
    try (Providers providers = terminal.providersAsNeeded()) {
      if (Files.isDirectory(file)) {
        if (Math.min(recognitionMillis, replyMillis) < 0
            || Math.max(recognitionMillis, replyMillis) > MAX_DELAY_MILLIS) {
          throw new BadInputException("--recognition-ms and --reply-ms must be from 0 to 5000");
        }
        return new RecordingsRun(providers, new TurnPlayer.Delays(recognitionMillis, replyMillis))
            .run(file, json, terminal.out(), terminal.err());
      }
      var predictor =
          new Predictor(
              providers.endOfTurn().create(),
              providers.interruption().create(),
              providers.settings().get(Setting.EOT_CONFIDENCE),
              providers.settings().get(Setting.INTERRUPTION_CONFIDENCE));
      return new ScoreRun(predictor).run(file, json, terminal.out(), terminal.err());
    }
  }
}
