package dev.antiphon.load;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;

/// Gets servers ready to be measured.
///
/// @param root the checkout
record Targets(Path root, Options options, Speech speech, Cores cores, Report report) {
  /// For idle calls, and for those whose slots the server has not yet taken back.
  private static final int SPARE_SLOTS = 1_000;

  private static final Pattern LISTENING = Pattern.compile("Listening on (\\S+)\\R");
  private static final int START_SECONDS = 120;

  /// The server's flags. Unless the user gives some, its heap is fixed as an operator would fix it:
  /// a JVM with no limit takes what a large machine offers.
  static String javaOptions() {
    return System.getenv().getOrDefault("JAVA_OPTS", "-Xms300m -Xmx300m");
  }

  /// Antiphon, started as its users start it.
  Target antiphon() throws IOException, InterruptedException, GeneralSecurityException {
    Path folder = report.folder.resolve("antiphon");
    Simulators simulators = simulators(0);
    Map<String, String> settings = settings(simulators);
    settings.put("VOICEAGENT_PORT", "0");
    settings.put("JAVA_OPTS", javaOptions());
    SSLContext trust = SSLContext.getDefault();
    if (options.tls) {
      Certificate certificate = Certificate.create(folder);
      settings.putAll(certificate.settings());
      trust = certificate.trust();
    }
    List<String> command =
        options.serverCommand.isEmpty()
            ? List.of(root.resolve("antiphon").toString(), "serve")
            : List.of("bash", "-c", options.serverCommand);
    var child = new ChildServer(cores.pinned(command), settings, folder);
    var dialler = new Dialler(URI.create(child.await(LISTENING)), "", trust);
    return started("Antiphon", true, dialler, simulators, child);
  }

  Target pipecat(Pipecat pipecat)
      throws IOException, InterruptedException, GeneralSecurityException {
    var simulators = new OpenAiSimulators(0, speech);
    List<String> command = cores.pinned(pipecat.command(simulators.baseUrl()));
    var child = new ChildServer(command, Map.of(), report.folder.resolve("pipecat"));
    var dialler = new Dialler(URI.create(child.await(Pipecat.READY)), "", SSLContext.getDefault());
    return started("Pipecat", false, dialler, simulators, child);
  }

  /// Says what the server must be set to, and gives its owner time to start it so.
  Target running(URI url) throws IOException, InterruptedException, GeneralSecurityException {
    Simulators simulators = simulators(options.simulatorPort);
    var needed = new StringBuilder("the server needs these settings:");
    settings(simulators).forEach((name, value) -> needed.append("\n" + name + "=" + value));
    report.progress(needed.toString());
    var dialler = new Dialler(url, options.key, SSLContext.getDefault());
    for (int second = 0; !dialler.isListenedTo(); second++) {
      if (second == 0) {
        report.progress("waiting " + START_SECONDS + " s for it to listen");
      } else if (second == START_SECONDS) {
        throw new IOException("nothing listens at " + url.getRawAuthority());
      }
      Thread.sleep(1000);
    }
    return new Target("The server", true, dialler, simulators, Optional.empty());
  }

  private Target started(
      String name, boolean compiles, Dialler dialler, Simulators simulators, ChildServer child) {
    report.progress(name + " has pid " + child.handle().pid() + ", and logs to " + child.log());
    return new Target(name, compiles, dialler, simulators, Optional.of(child));
  }

  private Simulators simulators(int port) throws IOException {
    var openAi = new OpenAiSimulators(port, speech);
    return options.doubao == null ? openAi : new DoubaoSimulators(options.doubao, openAi, speech);
  }

  private Map<String, String> settings(Simulators simulators) {
    var settings = new TreeMap<>(simulators.settings());
    settings.put("VOICEAGENT_MAX_CALLS", String.valueOf(options.mostCalls() + SPARE_SLOTS));
    settings.put("VOICEAGENT_MAX_CALL_SECONDS", "86400");
    if (options.opus != null) {
      settings.put("VOICEAGENT_OPUS_CODEC", Options.lowerCase(options.opus));
    }
    return settings;
  }
}
