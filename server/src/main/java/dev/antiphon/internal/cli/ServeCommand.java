package dev.antiphon.internal.cli;

import dev.antiphon.internal.assembly.OwnParts;
import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.assembly.Server;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Run the server until Ctrl-C or SIGTERM.")
final class ServeCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Option(
      names = "--host",
      paramLabel = "HOST",
      description =
          "The address to listen on (127.0.0.1). Any but loopback needs VOICEAGENT_API_KEYS.")
  String host = "";

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port (8080), or 0 for any free one.")
  String port = "";

  ServeCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws InterruptedException {
    Settings settings =
        terminal.settings(Map.of(Setting.HOST.name(), host, Setting.PORT.name(), port));
    var providers = new Providers(settings);
    try (var server = Server.start(providers, OwnParts.NONE);
        var _ = StartupCheck.run(providers, OwnParts.NONE)) {
      LogLines.catchUp();
      terminal.note(
          "Console: " + server.consoleUri()); // Not through the log, since it may hold a key.
      server.awaitShutdown(() -> terminal.print("Listening on " + server.uri()));
    }
    return ExitCode.OK;
  }
}
