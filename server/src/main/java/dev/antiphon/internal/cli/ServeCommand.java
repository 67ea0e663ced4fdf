package dev.antiphon.internal.cli;

import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.assembly.Server;
import dev.antiphon.internal.settings.Setting;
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
    var flags = Map.of(Setting.HOST.name(), host, Setting.PORT.name(), port);
    Providers providers = terminal.providers(flags).validated();
    try (var server = Server.start(providers);
        var _ = StartupCheck.run(providers)) {
      OneLineLogHandler.flushAll();
      // Not through the log, since it may hold a key.
      terminal.note("Console: " + server.consoleUri());
      server.awaitShutdown(() -> terminal.print("Listening on " + server.uri()));
    }
    return ExitCode.OK;
  }
}
