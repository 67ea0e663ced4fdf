package dev.antiphon.internal.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.assembly.Journals;
import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.assembly.Server;
import dev.antiphon.internal.cli.dial.DialClient;
import dev.antiphon.internal.cli.dial.TurnResult;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import java.io.IOException;
import java.net.URI;
import java.nio.ShortBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "call",
    sortOptions = false,
    description = {
      "Play recordings or spoken text into a call, one turn each.",
      "Prints what the server heard, its reply, and the time from the end of the speech to the"
          + " reply's first audio."
    })
final class CallCommand implements Callable<Integer> {
  private static final String KEY_VARIABLE = "ANTIPHON_API_KEY";

  /// Lets the server's own deadline pass first, since the server can name the cause.
  private static final Duration EXTRA_WAIT = Duration.ofSeconds(10);

  private final Terminal terminal;

  @Spec @Nullable CommandSpec spec;

  @Parameters(
      paramLabel = "FILE",
      description =
          "A recording: WAV, MP3 or Ogg Opus; or M4A, FLAC, WebM and others if ffmpeg is installed.")
  List<Path> files = new ArrayList<>();

  @Option(
      names = "--say",
      paramLabel = "TEXT",
      description = "A turn that the local voice speaks, in English. Repeat it for more turns.")
  List<String> texts = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "WAV",
      description = "Save the replies in this file.")
  @Nullable Path output;

  @Option(
      names = "--url",
      paramLabel = "URL",
      converter = ServerUrl.class,
      description = "Call this server, instead of starting one in the process.")
  @Nullable URI url;

  @Option(
      names = "--api-key",
      paramLabel = "KEY",
      description = "The key for --url. " + KEY_VARIABLE + " in the environment does the same.")
  String apiKey = "";

  @Option(
      names = "--json",
      description = "Print one object a turn, with transcript, reply and latency_ms.")
  boolean json;

  CallCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (Providers providers = providers()) {
      List<CallScript.Entry> entries = readScript().prepare(providers);
      if (url != null) {
        return converse(url, providers, entries);
      }
      try (var server = Server.startPlain(providers)) {
        return converse(server.uri(), providers, entries);
      }
    }
  }

  /// The server in this process leaves no journal behind, unless one was asked for.
  private Providers providers() {
    var flags = new HashMap<>(Map.of(Setting.HOST.name(), "127.0.0.1", Setting.PORT.name(), "0"));
    if (!new Settings(terminal.sources(), List.of(), _ -> {}).isSet(Setting.JOURNAL_URL)) {
      flags.put(Setting.JOURNAL_URL.name(), Journals.NONE);
    }
    return terminal.providers(flags).validated();
  }

  private CallScript readScript() throws IOException {
    var problems = new ArrayList<String>();
    var script = new CallScript(problems);
    Iterator<Path> file = files.iterator();
    Iterator<String> text = texts.iterator();
    CommandSpec command = requireNonNull(spec);
    for (ArgSpec given : command.commandLine().getParseResult().matchedArgs()) {
      if (given.isPositional()) {
        script.addFile(file.next());
      } else if (given.equals(command.findOption("--say"))) {
        script.addText(text.next());
      }
    }
    if (files.isEmpty() && texts.isEmpty()) {
      problems.add("Give a recording to play, or text: ./antiphon call --say \"Hello there.\"");
    }
    if (output != null) {
      new ReplyFile(output).problem(files).ifPresent(problems::add);
    }
    if (!givenKey().matches("[!-~]*")) {
      problems.add("The API key must be printable ASCII with no spaces");
    }
    BadInputException.throwIfAny(problems);
    return script;
  }

  private String givenKey() {
    return apiKey.isEmpty()
        ? terminal.sources().environment().getOrDefault(KEY_VARIABLE, "").strip()
        : apiKey;
  }

  /// The server's own keys never leave this machine.
  private @Nullable String keyFor(URI server, Settings settings) {
    if (url != null && !givenKey().isEmpty()) {
      return givenKey();
    }
    return settings
        .find(Setting.API_KEYS)
        .filter(_ -> ServerUrl.isThisMachine(server))
        .map(keys -> keys.iterator().next())
        .orElse(null);
  }

  private int converse(URI server, Providers providers, List<CallScript.Entry> entries)
      throws IOException, InterruptedException {
    String key = keyFor(server, providers.settings());
    Duration timeout = providers.stallTimeout().plus(EXTRA_WAIT);
    int exitCode = ExitCode.OK;
    try (var caller = new DialClient(server, key, providers.audio().opus(), timeout)) {
      try {
        for (CallScript.Entry entry : entries) {
          if (!play(entry, caller)) {
            exitCode = ExitCode.SOFTWARE;
          }
        }
      } finally {
        save(caller.heard()); // A call that breaks keeps what it had.
      }
    }
    return exitCode;
  }

  private boolean play(CallScript.Entry entry, DialClient caller)
      throws IOException, InterruptedException {
    if (!json && !caller.isHungUp()) {
      terminal.note("Playing " + entry.name());
    }
    TurnResult turn = caller.say(entry.clip());
    print(turn);
    if (turn.problem() != null) {
      terminal.error(entry.name() + ": " + turn.problem());
    }
    return turn.problem() == null;
  }

  private void print(TurnResult turn) {
    Long latency = turn.latency() == null ? null : turn.latency().toMillis();
    if (json) {
      ObjectNode line =
          JsonNodeFactory.instance
              .objectNode()
              .put("transcript", turn.transcript())
              .put("reply", turn.reply())
              .put("latency_ms", latency);
      terminal.out().println(turn.problem() == null ? line : line.put("error", turn.problem()));
    } else if (!turn.transcript().isEmpty()) {
      terminal.print("You:     " + turn.transcript());
      terminal.print("Agent:   " + turn.reply());
      terminal.print("Latency: " + (latency == null ? "no audio came" : latency + " ms"));
    }
  }

  private void save(ShortBuffer heard) throws IOException {
    if (output != null && !heard.hasRemaining()) {
      terminal.note("No audio came, so " + output + " was not written");
    } else if (output != null) {
      new ReplyFile(output).save(heard);
      terminal.note("Saved " + output);
    }
  }
}
