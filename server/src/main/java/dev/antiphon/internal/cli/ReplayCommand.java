package dev.antiphon.internal.cli;

import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.internal.core.BuiltInPolicy;
import dev.antiphon.turn.internal.replay.TurnRecording;
import dev.antiphon.turn.internal.replay.TurnReplay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "replay",
    description = {
      "Run a recorded call through the turn coordinator again.",
      "Prints the timeline with each decision's reason, and fails if a decision differs."
    })
final class ReplayCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Parameters(paramLabel = "FILE", description = "A file from VOICEAGENT_TURN_RECORDING_DIR.")
  Path file = Path.of("");

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      description = "Try standard or hold, in place of the recorded policy.")
  @Nullable String policy;

  ReplayCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    Optional<TurnPolicy> tried = Optional.ofNullable(policy).map(ReplayCommand::named);
    TurnRecording recording = read();
    TurnReplay replay =
        tried.isPresent() ? TurnReplay.under(recording, tried.get()) : TurnReplay.of(recording);

    terminal.print(
        "Call %s, recorded under the %s policy".formatted(recording.callId(), recording.policy()));
    if (tried.isEmpty() && BuiltInPolicy.named(recording.policy()).isEmpty()) {
      terminal.note("warning: a program's own policy is not in the file; standard takes its place");
    }
    if (!recording.complete()) {
      terminal.note("warning: the recording stopped before the call did");
    }
    for (TurnReplay.Entry entry : replay.entries()) {
      terminal.print(
          "%9s  %-9s %s".formatted(seconds(entry.millis()), heading(entry), entry.text()));
    }
    if (replay.isIdentical()) {
      terminal.print("The decisions are identical to the recorded ones.");
      return ExitCode.OK;
    }
    terminal.print(
        replay.divergences().stream()
            .map(ReplayCommand::seconds)
            .collect(Collectors.joining(", ", "The decisions differ at ", " s.")));
    if (!replay.reproduced()) {
      terminal.print(
          "The call was decided by other rules: another release's, or a program's own policy."
              + " After the last difference it is shown as recorded, and not compared.");
    }
    return ExitCode.SOFTWARE;
  }

  private static TurnPolicy named(String name) {
    return BuiltInPolicy.named(name.toLowerCase(Locale.ROOT))
        .orElseThrow(
            () -> new BadInputException("--policy must be standard or hold; it is '" + name + "'"));
  }

  private TurnRecording read() {
    if (!Files.isRegularFile(file)) {
      throw new BadInputException(file + " is not a file");
    }
    try {
      return TurnRecording.read(file);
    } catch (TurnRecording.DamagedException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    } catch (IOException e) {
      throw new BadInputException(file + " cannot be read: " + e);
    }
  }

  private static String heading(TurnReplay.Entry entry) {
    return switch (entry.kind()) {
      case EVENT -> "";
      case DECISION -> "decided";
      case RECORDED -> "recorded";
      case REPLAYED -> "replayed";
    };
  }

  private static String seconds(long millis) {
    return String.format(Locale.ROOT, "%.3f", millis / 1000.0);
  }
}
