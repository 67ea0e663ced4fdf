package dev.antiphon.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.media.internal.codec.BadAudioException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/// The entry point of `./antiphon load`.
@Command(
    name = "antiphon load",
    description = "Find how many calls a server holds on one core.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "",
      "docs/operate/load-testing.md has the method. Exit codes: 0 done, 1 a load of --calls",
      "did not hold, a climb found none that does or an outage was not survived, 2 wrong input."
    })
final class LoadCommand implements Callable<Integer> {
  @Mixin final LoadOptions options = new LoadOptions();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final Path root = Path.of(System.getProperty("antiphon.root", "")).toAbsolutePath();
  private final List<LoadRun.Result> results = new ArrayList<>();
  private final PrintWriter out;
  private final PrintWriter err;

  private LoadCommand(PrintWriter out, PrintWriter err) {
    this.out = out;
    this.err = err;
  }

  static void main(String[] args) {
    var out = new PrintWriter(System.out, true, UTF_8);
    System.exit(run(out, new PrintWriter(System.err, true, UTF_8), args));
  }

  static int run(PrintWriter out, PrintWriter err, String... args) {
    return new CommandLine(new LoadCommand(out, err))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setOut(out)
        .setErr(err)
        .setParameterExceptionHandler((e, _) -> failed(err, e, ExitCode.USAGE))
        .setExecutionExceptionHandler((e, _, _) -> failed(err, e, ExitCode.SOFTWARE))
        .execute(args);
  }

  @Override
  public Integer call() throws Exception {
    SpeechClip speech;
    try {
      options.validate();
      speech = options.speech == null ? SpeechClip.bundled() : SpeechClip.read(options.speech);
    } catch (IllegalArgumentException | IOException | BadAudioException e) {
      return failed(err, e, ExitCode.USAGE);
    }
    var report =
        new LoadReport(
            Objects.requireNonNullElse(options.out, root.resolve("target/load")), out, err);
    PipecatBot pipecat = null;
    if (options.compare) {
      report.progress("installing Pipecat in target/pipecat-venv, if it is not there");
      pipecat = PipecatBot.install(root);
    }
    var cycle = new AudioCycle(speech, options.bargeIns, options.opus != null);
    CpuPinning cores = options.noPin ? CpuPinning.unpinned("--no-pin") : CpuPinning.pin();
    report.line("- Workload: " + options.workload());
    report.line(
        "- Speech: %s, %s s".formatted(speech.source, StepTable.number(speech.millis() / 1e3, 1)));
    report.line("- Providers: " + options.providers());
    report.line("- Cores: " + cores.describe(options.url == null));
    if (options.url == null) {
      String command = options.serverCommand.isEmpty() ? "./antiphon serve" : options.serverCommand;
      report.line("- Server: `JAVA_OPTS='%s' %s`".formatted(TargetServers.javaOptions(), command));
    }
    var targets = new TargetServers(root, options, speech, cores, report);
    if (options.outages) {
      var providers = new RedundantSimulators(options.transport(), speech);
      try (TargetServer target = targets.antiphon(providers)) {
        boolean survived = OutageRun.of(target, providers, options, cycle, report);
        report.progress("wrote load.md in " + report.folder);
        return survived ? ExitCode.OK : ExitCode.SOFTWARE;
      }
    }
    if (pipecat == null) {
      measure(
          options.url == null ? targets.antiphon() : targets.running(options.url), cycle, report);
    } else {
      var pairs = new ArrayList<PipecatComparison.Pair>();
      while (pairs.size() < options.runs) {
        pairs.add(
            new PipecatComparison.Pair(
                measure(targets.pipecat(pipecat), cycle, report).limit().orElseThrow(),
                measure(targets.antiphon(), cycle, report).limit().orElseThrow()));
      }
      report.line("\n## Side by side\n\n" + PipecatComparison.summary(pairs));
    }
    report.progress("wrote load.md and load.svg in " + report.folder);
    return results.stream().allMatch(LoadRun.Result::succeeded) ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private LoadRun.Result measure(TargetServer target, AudioCycle cycle, LoadReport report)
      throws IOException, InterruptedException {
    try (target) {
      results.add(LoadRun.of(target, options, cycle, report));
    }
    Files.writeString(report.folder.resolve("load.svg"), WaitPlot.of(results));
    return results.getLast();
  }

  private static int failed(PrintWriter err, Exception e, int code) {
    err.println("antiphon: " + Objects.requireNonNullElse(e.getMessage(), e.toString()));
    return code;
  }
}
