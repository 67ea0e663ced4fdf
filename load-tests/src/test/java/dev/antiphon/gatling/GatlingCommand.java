package dev.antiphon.gatling;

import dev.antiphon.media.testing.Prerequisites;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/// Runs each simulation in a JVM of its own, against a fresh server in this one.
@Command(
    name = "antiphon gatling",
    description = "Run Gatling simulations against a server that this command starts.",
    sortOptions = false,
    showDefaultValues = true)
public final class GatlingCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(
      paramLabel = "NAME",
      showDefaultValue = Visibility.NEVER,
      description = "ramp, churn, spike or slow. With none, all four run.")
  List<Plan> plans = List.of(Plan.values());

  @Option(names = "--calls", paramLabel = "N", description = "Callers at once.")
  int calls = 20;

  @Option(names = "--seconds", paramLabel = "N", description = "How long they keep talking.")
  int seconds = 30;

  @Option(
      names = "--wait-ms",
      paramLabel = "N",
      description = "The limit on the 95th percentile of the wait for a reply.")
  int waitMillis = 1500;

  @Option(
      names = "--redials",
      paramLabel = "N",
      description = "How often a caller who is refused may try again, a second later.")
  int redials = 0;

  @Option(
      names = "--max-calls",
      paramLabel = "N",
      showDefaultValue = Visibility.NEVER,
      description = "The server's limit, in place of exactly what the simulation needs.")
  Integer maxCalls;

  @Option(names = "--reports", paramLabel = "DIR", description = "Where the HTML reports go.")
  Path reports = Prerequisites.root().resolve("target/gatling");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new GatlingCommand()).setCaseInsensitiveEnumValuesAllowed(true);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    require("--calls", calls, 1, 10_000);
    require("--seconds", seconds, 1, 3000);
    require("--wait-ms", waitMillis, 1, 60_000);
    require("--redials", redials, 0, 60);
    if (maxCalls != null) {
      require("--max-calls", maxCalls, 1, 100_000);
    }
    Path scratch = scratchFolder();
    var verdicts = new ArrayList<String>();
    boolean allPassed = true;
    for (Plan plan : plans) {
      boolean passed = run(plan, scratch);
      allPassed &= passed;
      verdicts.add(
          "%-7s %s".formatted(passed ? "ok" : "FAILED", plan.name().toLowerCase(Locale.ROOT)));
    }
    verdicts.forEach(out()::println);
    return allPassed ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private void require(String option, int value, int least, int most) {
    if (value < least || value > most) {
      throw new ParameterException(
          spec.commandLine(), "%s must be from %d to %d".formatted(option, least, most));
    }
  }

  private Path scratchFolder() {
    try {
      Path scratch = Files.createDirectories(reports.resolve(".jvm"));
      Files.writeString(scratch.resolve("hosts"), "127.0.0.1 localhost\n");
      return scratch;
    } catch (IOException e) {
      throw new ParameterException(
          spec.commandLine(),
          "--reports must be a folder that can be written to: " + e.getMessage());
    }
  }

  private boolean run(Plan plan, Path scratch) throws IOException, InterruptedException {
    int slots = maxCalls == null ? plan.slots(calls) : maxCalls;
    try (var server = new SimulatedServer(slots, plan.replyMillis())) {
      var load =
          new Load(
              server.port(),
              calls,
              Duration.ofSeconds(seconds),
              Duration.ofMillis(waitMillis),
              redials);
      RawCalls.warmUp(load);
      Process gatling =
          new ProcessBuilder(command(plan, load, scratch)).redirectErrorStream(true).start();
      var stopGatling = new Thread(gatling::destroyForcibly);
      Runtime.getRuntime().addShutdownHook(stopGatling);
      Thread echo =
          Thread.ofPlatform().start(() -> gatling.inputReader().lines().forEach(out()::println));
      try {
        long withReport = load.limit().plusMinutes(5).toSeconds();
        return gatling.waitFor(withReport, TimeUnit.SECONDS) && gatling.exitValue() == 0;
      } finally {
        gatling
            .toHandle()
            .destroyForcibly(); // Unlike the process's own, it leaves the output open.
        echo.join();
        Runtime.getRuntime().removeShutdownHook(stopGatling);
      }
    }
  }

  private List<String> command(Plan plan, Load load, Path scratch) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-XX:TieredStopAtLevel=1"); // A busy compiler would take a core from the server.
    command.add("--add-opens=java.base/java.lang=ALL-UNNAMED");
    command.add("--enable-native-access=ALL-UNNAMED");
    command.add("--sun-misc-unsafe-memory-access=allow");
    // Gatling looks up its latest release, with no switch, and notes the result in the user's
    // preferences. In this JVM no name but localhost resolves, and no proxy is asked to.
    command.add("-Djdk.net.hosts.file=" + scratch.resolve("hosts"));
    command.add("-Dhttp.nonProxyHosts=*");
    command.add("-Djava.util.prefs.userRoot=" + scratch);
    command.add("-Dantiphon.root=" + Prerequisites.root());
    command.addAll(load.toProperties());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), "io.gatling.app.Gatling"));
    command.addAll(List.of("--simulation", plan.simulation.getName()));
    command.addAll(List.of("--results-folder", reports.toAbsolutePath().toString()));
    return command;
  }

  private PrintWriter out() {
    return spec.commandLine().getOut();
  }
}
