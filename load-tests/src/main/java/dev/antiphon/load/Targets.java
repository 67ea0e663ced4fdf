package dev.antiphon.load;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;

/// Gets servers ready to be measured.
///
/// @param root the checkout
record Targets(Path root, Options options, Speech speech, Cores cores, Report report) {
  private static final Pattern LISTENING = Pattern.compile("Listening on (\\S+)\\R");

  /// Antiphon, started as its users start it.
  Target antiphon() throws IOException, InterruptedException, GeneralSecurityException {
    Path folder = report.folder.resolve("antiphon");
    Simulators simulators = simulators(0);
    Map<String, String> settings = settings(simulators);
    settings.put("VOICEAGENT_PORT", "0");
    SSLContext trust = SSLContext.getDefault();
    List<String> command =
        options.serverCommand.isEmpty()
            ? List.of(root.resolve("antiphon").toString(), "serve")
            : List.of("bash", "-c", options.serverCommand);
    var child = new ChildServer(pinned(command), settings, folder);
    URI url =
        URI.create(child.await(LISTENING).replaceFirst("^http", "ws")).resolve("/v1/realtime");
    return started("Antiphon", true, new Dialler(url, "", trust), simulators, child);
  }

  private Target started(
      String name, boolean compiles, Dialler dialler, Simulators simulators, ChildServer child) {
    report.progress(name + " has pid " + child.handle().pid() + ", and logs to " + child.log());
    return new Target(name, compiles, dialler, simulators, Optional.of(child));
  }

  private Simulators simulators(int port) throws IOException {
    return new OpenAiSimulators(port, speech);
  }

  private Map<String, String> settings(Simulators simulators) {
    var settings = new TreeMap<>(simulators.settings());
    settings.put("VOICEAGENT_MAX_CALLS", String.valueOf(Options.MOST_CALLS));
    settings.put("VOICEAGENT_MAX_CALL_SECONDS", "86400");
    if (options.opus != null) {
      settings.put("VOICEAGENT_OPUS_CODEC", options.opus.name().toLowerCase(Locale.ROOT));
    }
    return settings;
  }

  private List<String> pinned(List<String> command) {
    return Stream.concat(cores.serverPrefix().stream(), command.stream()).toList();
  }
}
