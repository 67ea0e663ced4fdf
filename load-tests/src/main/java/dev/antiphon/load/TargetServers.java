package dev.antiphon.load;

import dev.antiphon.providers.testing.http.LoopbackCertificate;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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
  static final String ANTIPHON = "Antiphon";
  static final String BASELINE = "Baseline";
  static final String PIPECAT = "Pipecat";

  /// For idle calls, and for those whose slots the server has not yet taken back.
  private static final int SPARE_SLOTS = 1_000;

  private static final Pattern LISTENING = Pattern.compile("Listening on (\\S+)\\R");
  private static final int START_SECONDS = 120;

  /// The server's flags. Unless the user gives some, its heap is fixed as an operator would fix it:
  /// a JVM with no limit takes what a large machine offers. With several cores the collector is
  /// ZGC, whose references are twice as wide, and which needs room to work while calls allocate.
  String javaOptions() {
    boolean oneCore = !cores.server().isEmpty() || Runtime.getRuntime().availableProcessors() == 1;
    return System.getenv()
        .getOrDefault("JAVA_OPTS", oneCore ? "-Xms600m -Xmx600m" : "-Xms1g -Xmx1g");
  }

  /// Antiphon, started as its users start it.
  TargetServer antiphon() throws IOException, InterruptedException, GeneralSecurityException {
    return antiphon(simulators(0));
  }

  /// The same, with these for its providers.
  TargetServer antiphon(LoadSimulators simulators)
      throws IOException, InterruptedException, GeneralSecurityException {
    List<String> command =
        options.serverCommand.isEmpty()
            ? serve(root)
            : List.of("bash", "-c", options.serverCommand);
    return start(ANTIPHON, command, simulators);
  }

  /// Another checkout's Antiphon, with the same settings.
  TargetServer baseline(Path checkout)
      throws IOException, InterruptedException, GeneralSecurityException {
    return start(BASELINE, serve(checkout), simulators(0));
  }

  TargetServer pipecat(PipecatBot pipecat)
      throws IOException, InterruptedException, GeneralSecurityException {
    Path folder = folderOf(PIPECAT);
    var simulators = new LoadOpenAiSimulator(0, options.transport(), speech);
    var flags = new ArrayList<>(List.of("--providers", simulators.baseUrl()));
    if (options.transport().tls()) {
      flags.addAll(List.of("--trust", writeCertificate(folder)));
    }
    if (options.hasTls()) {
      flags.addAll(List.of("--cert", writeCertificate(folder), "--key", writeKey(folder)));
    }
    if (options.isProduction()) {
      flags.add("--smart-turn");
    }
    var child = new ChildServer(cores.pinned(pipecat.command(flags)), Map.of(), folder);
    return started(PIPECAT, URI.create(child.await(PipecatBot.READY)), simulators, child);
  }

  /// Says what the server must be set to, and gives its owner time to start it so.
  TargetServer running(URI url) throws IOException, InterruptedException, GeneralSecurityException {
    LoadSimulators simulators = simulators(options.simulatorPort);
    var needed = new StringBuilder("the server needs these settings:");
    settings(simulators).forEach((name, value) -> needed.append("\n" + name + "=" + value));
    report.progress(needed.toString());
    var dialler = new Dialler(url, options.key, SSLContext.getDefault());
    for (int second = 0; !dialler.isListening(); second++) {
      if (second == 0) {
        report.progress("waiting " + START_SECONDS + " s for it to listen");
      } else if (second == START_SECONDS) {
        throw new IOException("nothing listens at " + url.getRawAuthority());
      }
      Thread.sleep(1000);
    }
    return new TargetServer("The server", true, false, dialler, simulators, Optional.empty());
  }

  private static List<String> serve(Path checkout) {
    return List.of(checkout.toAbsolutePath().resolve("antiphon").toString(), "serve");
  }

  private TargetServer start(String name, List<String> command, LoadSimulators simulators)
      throws IOException, InterruptedException, GeneralSecurityException {
    Path folder = folderOf(name);
    Map<String, String> settings = settings(simulators);
    settings.put("VOICEAGENT_PORT", "0");
    settings.put(
        "JAVA_OPTS", javaOptions() + " " + LoopbackCertificate.get().writeTrustStore(folder));
    if (options.hasTls()) {
      settings.put("VOICEAGENT_TLS_CERT_FILE", writeCertificate(folder));
      settings.put("VOICEAGENT_TLS_KEY_FILE", writeKey(folder));
    }
    var child = new ChildServer(cores.pinned(command), settings, folder);
    URI url = URI.create(child.await(LISTENING));
    return started(
        name, options.isTelephone() ? url.resolve(TwilioProtocol.PATH) : url, simulators, child);
  }

  private TargetServer started(String name, URI url, LoadSimulators simulators, ChildServer child) {
    report.progress(name + " has pid " + child.handle().pid() + ", and logs to " + child.log());
    return new TargetServer(
        name,
        !name.equals(PIPECAT),
        options.isProduction(),
        new Dialler(url, "", LoopbackCertificate.get().context()),
        simulators,
        Optional.of(child));
  }

  private Path folderOf(String name) throws IOException {
    return Files.createDirectories(report.folder.resolve(name.toLowerCase(Locale.ROOT)));
  }

  private static String writeCertificate(Path folder) throws IOException, GeneralSecurityException {
    String pem = LoopbackCertificate.get().certificatePem();
    return Files.writeString(folder.resolve("cert.pem"), pem).toString();
  }

  private static String writeKey(Path folder) throws IOException {
    return Files.writeString(folder.resolve("key.pem"), LoopbackCertificate.get().keyPem())
        .toString();
  }

  private LoadSimulators simulators(int port) throws IOException {
    var openAi = new LoadOpenAiSimulator(port, options.transport(), speech);
    if (options.isTelephone()) {
      return new LoadStreamingSimulator(openAi, speech);
    }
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
    // Or a filler would pass for the first audio of a slow reply.
    settings.put("VOICEAGENT_SLOW_TOOL_ACK_DELAY_MS", "0");
    if (options.isTelephone()) {
      // A new call may be quiet for a whole cycle before it first speaks.
      settings.put("VOICEAGENT_REPROMPT_SECONDS", "30");
    }
    if (options.opus != null) {
      settings.put("VOICEAGENT_OPUS_CODEC", LoadOptions.lowerCase(options.opus));
    }
    return settings;
  }
}
