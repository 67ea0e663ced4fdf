package dev.antiphon.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.nio.file.Path;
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
      "docs/load-testing.md has the method. Exit codes: 0 done, 1 a load of --calls",
      "did not hold or a climb found none that does, 2 wrong input."
    })
final class LoadCommand implements Callable<Integer> {
  @Mixin final Options options = new Options();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final Path root = Path.of(System.getProperty("antiphon.root", "")).toAbsolutePath();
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
    Speech speech;
    try {
      options.validate();
      speech = options.speech == null ? Speech.bundled() : Speech.read(options.speech);
    } catch (IllegalArgumentException
        | java.io.IOException
        | dev.antiphon.media.internal.codec.BadAudioException e) {
      return failed(err, e, ExitCode.USAGE);
    }
    var report =
        new Report(Objects.requireNonNullElse(options.out, root.resolve("target/load")), out, err);
    var cycle = new Cycle(speech, options.bargeIns, options.opus != null);
    Cores cores = options.noPin ? Cores.unpinned("--no-pin") : Cores.pin();
    report.line("- Speech: %s, %.1f s".formatted(speech.source, speech.millis() / 1e3));
    report.line("- Cores: " + cores.description());
    try (Target target = new Targets(root, options, speech, cores, report).antiphon()) {
      Run.Result result = Run.of(target, options, cycle, report);
      return result.steps().stream().allMatch(Step::holds) ? 0 : 1;
    }
  }

  private static int failed(PrintWriter err, Exception e, int code) {
    err.println("antiphon: " + Objects.requireNonNullElse(e.getMessage(), e.toString()));
    return code;
  }
}
