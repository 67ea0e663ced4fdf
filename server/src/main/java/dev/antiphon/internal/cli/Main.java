package dev.antiphon.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.internal.assembly.Vendors;
import dev.antiphon.internal.settings.SettingSources;
import dev.antiphon.internal.settings.SettingsException;
import java.io.PrintWriter;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/// The entry point.
@Command(
    name = "antiphon",
    description = "A low-latency voice media server.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "",
      "./antiphon also has:",
      "  java FILE.java  Run a program that embeds the server.",
      "And in a checkout:",
      "  test            Run all tests and checks.",
      "  format          Format the sources.",
      "  bench           Run the JMH benchmarks.",
      "  load            Find how many calls a core holds.",
      "  gatling         Run the Gatling simulations.",
      "  dist            Pack the runnable distribution.",
      "  install         Install the library in the local Maven repository.",
      "",
      "Settings are VOICEAGENT_* variables, in the environment or in ./.env;",
      "docs/operate/settings.md lists them. Exit codes: 0 done, 1 failed, 2 wrong input.",
      "",
      "Try: ./antiphon call --say \"What time is it?\" -o reply.wav"
    })
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] args) {
    var out = new PrintWriter(System.out, true, UTF_8);
    var err = new PrintWriter(System.err, true, UTF_8);
    OneLineLogHandler.install(err, args.length > 0 && args[0].equals("serve"));
    System.exit(run(new Terminal(SettingSources.ofProcess(), Vendors.all(), out, err), args));
  }

  static int run(Terminal terminal, String... args) {
    var commands =
        new CommandLine(new Main())
            .addSubcommand(new ServeCommand(terminal))
            .addSubcommand(new CallCommand(terminal))
            .addSubcommand(new CheckCommand(terminal))
            .addSubcommand(new ScoreCommand(terminal))
            .addSubcommand(new TurnsCommand(terminal))
            .addSubcommand(new ReplayCommand(terminal))
            .setExpandAtFiles(false)
            .setOut(terminal.out())
            .setErr(terminal.err())
            .setParameterExceptionHandler((e, _) -> misused(terminal, e))
            .setExecutionExceptionHandler((e, _, _) -> failed(terminal, e));
    if (args.length == 0) {
      commands.usage(terminal.err());
      return ExitCode.USAGE;
    }
    return commands.execute(args);
  }

  private static int misused(Terminal terminal, ParameterException e) {
    terminal.error(String.valueOf(e.getMessage()));
    UnmatchedArgumentException.printSuggestions(e, terminal.err());
    terminal.note("See ./" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help");
    return ExitCode.USAGE;
  }

  private static int failed(Terminal terminal, Exception e) {
    OneLineLogHandler.flushAll();
    Objects.requireNonNullElse(e.getMessage(), e.toString()).lines().forEach(terminal::error);
    boolean wrongInput = e instanceof SettingsException || e instanceof BadInputException;
    return wrongInput ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }
}
