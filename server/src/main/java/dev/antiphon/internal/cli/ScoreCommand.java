package dev.antiphon.internal.cli;

import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.cli.score.Predictor;
import dev.antiphon.internal.cli.score.ScoreRun;
import dev.antiphon.internal.settings.Setting;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "score", description = "Run the configured turn classifiers over labelled cases.")
final class ScoreCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Parameters(paramLabel = "FILE", description = "The cases, one JSON object a line.")
  Path file = Path.of("");

  @Option(names = "--json", description = "Print one object a case, with id and predicted.")
  boolean json;

  ScoreCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws InterruptedException {
    try (Providers providers = terminal.providersAsNeeded()) {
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
