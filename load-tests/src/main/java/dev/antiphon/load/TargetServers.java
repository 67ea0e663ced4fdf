package dev.antiphon.load;

import dev.antiphon.providers.testing.http.LoopbackCertificate;
import dev.antiphon.providers.testing.http.Transport;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;

/// Starts, or waits for, each kind of [TargetServer].
///
/// @param root the checkout
record TargetServers(
    Path root, LoadOptions options, SpeechClip speech, CpuPinning cores, LoadReport report) {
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
  TargetServer antiphon() throws IOException, InterruptedException, GeneralSecurityException {
    return antiphon(simulators(0));
  }

  /// The same, with these for its providers.
  TargetServer antiphon(LoadSimulators simulators)
      throws IOException, InterruptedException, GeneralSecurityException {
    Path folder = Files.createDirectories(report.folder.resolve("antiphon"));
    LoopbackCertificate certificate = LoopbackCertificate.get();
    Map<String, String> settings = settings(simulators);
    settings.put("VOICEAGENT_PORT", "0");
    settings.put("JAVA_OPTS", javaOptions() + " " + certificate.writeTrustStore(folder));
    if (options.tls) {
      Path cert = Files.writeString(folder.resolve("cert.pem"), certificate.certificatePem());
      Path key = Files.writeString(folder.resolve("key.pem"), certificate.keyPem());
      settings.put("VOICEAGENT_TLS_CERT_FILE", cert.toString());
      settings.put("VOICEAGENT_TLS_KEY_FILE", key.toString());
    }
    List<String> command =
        options.serverCommand.isEmpty()
            ? List.of(root.resolve("antiphon").toString(), "serve")
            : List.of("bash", "-c", options.serverCommand);
    var child = new ChildServer(cores.pinned(command), settings, folder);
    var dialler =
        new RealtimeDialler(URI.create(child.await(LISTENING)), "", certificate.context());
    return started("Antiphon", true, dialler, simulators, child);
  }

  TargetServer pipecat(PipecatBot pipecat)
      throws IOException, InterruptedException, GeneralSecurityException {
    var simulators = new LoadOpenAiSimulator(0, Transport.PLAIN, speech);
    List<String> command = cores.pinned(pipecat.command(simulators.baseUrl()));
    var child = new ChildServer(command, Map.of(), report.folder.resolve("pipecat"));
    var dialler =
        new RealtimeDialler(URI.create(child.await(PipecatBot.READY)), "", SSLContext.getDefault());
    return started("Pipecat", false, dialler, simulators, child);
  }

  /// Says what the server must be set to, and gives its owner time to start it so.
  TargetServer running(URI url) throws IOException, InterruptedException, GeneralSecurityException {
    LoadSimulators simulators = simulators(options.simulatorPort);
    var needed = new StringBuilder("the server needs these settings:");
    settings(simulators).forEach((name, value) -> needed.append("\n" + name + "=" + value));
    report.progress(needed.toString());
    var dialler = new RealtimeDialler(url, options.key, SSLContext.getDefault());
    for (int second = 0; !dialler.isListening(); second++) {
      if (second == 0) {
        report.progress("waiting " + START_SECONDS + " s for it to listen");
      } else if (second == START_SECONDS) {
        throw new IOException("nothing listens at " + url.getRawAuthority());
      }
      Thread.sleep(1000);
    }
    return new TargetServer("The server", true, dialler, simulators, Optional.empty());
  }

  private TargetServer started(
      String name,
      boolean compiles,
      RealtimeDialler dialler,
      LoadSimulators simulators,
      ChildServer child) {
    report.progress(name + " has pid " + child.handle().pid() + ", and logs to " + child.log());
    return new TargetServer(name, compiles, dialler, simulators, Optional.of(child));
  }

  private LoadSimulators simulators(int port) throws IOException {
    var openAi = new LoadOpenAiSimulator(port, options.transport(), speech);
    return options.doubao == null
        ? openAi
        : new LoadDoubaoSimulator(options.doubao, openAi, speech);
  }

  private Map<String, String> settings(LoadSimulators simulators) {
    var settings = new TreeMap<>(simulators.settings());
    settings.put("VOICEAGENT_MAX_CALLS", String.valueOf(options.mostCalls() + SPARE_SLOTS));
    settings.put("VOICEAGENT_MAX_CALL_SECONDS", "86400");
    // Or a full server, which skips the sound's vote, could seem quicker than an idle one.
    settings.put("VOICEAGENT_TURN_VOTE_WAIT_MS", "250");
    if (options.opus != null) {
      settings.put("VOICEAGENT_OPUS_CODEC", LoadOptions.lowerCase(options.opus));
    }
    return settings;
  }
}
