package dev.antiphon.load;

import dev.antiphon.providers.testing.http.Transport;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The flags of `./antiphon load`.
final class LoadOptions {
  static final int MOST_CALLS = 20_000;

  private static final int OUTAGE_CALLS = 300;

  enum Workload {
    PLAIN,
    PRODUCTION,
    TELEPHONE
  }

  enum Opus {
    LIBOPUS,
    CONCENTUS
  }

  enum Doubao {
    CASCADE,
    DIALOGUE,
    DUPLEX,
    TRANSLATE
  }

  @Option(
      names = "--workload",
      paramLabel = "NAME",
      description = "plain, production or telephone. Without it, only the providers use TLS.")
  @Nullable Workload workload;

  @Option(
      names = "--calls",
      paramLabel = "N",
      split = ",",
      description = "Measure these loads, and do not climb.")
  List<Integer> calls = List.of();

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description =
          "How long each load of --calls is measured, or each outage lasts (24). With --burst and --fresh, 48.")
  @Nullable Integer seconds;

  @Option(
      names = "--interval",
      paramLabel = "S",
      description = "Divide that time into rows of this length (120).")
  int interval = 120;

  @Option(names = "--from", paramLabel = "N", description = "Begin the climb at this many calls.")
  int from;

  @Option(names = "--max-calls", paramLabel = "N", description = "Climb no higher (5000).")
  int maxCalls = 5_000;

  @Option(
      names = "--warm-up",
      paramLabel = "S",
      description = "Seconds of load before any is measured (96).")
  int warmUp = 96;

  @Option(
      names = "--no-idle",
      description = "With --calls: measure no idle server, and so leave waits unjudged.")
  boolean noIdle;

  @Option(
      names = "--speech",
      paramLabel = "FILE",
      description =
          "What callers say: 1 to 3.5 s of WAV, MP3 or Ogg Opus (a bundled synthetic clip).")
  @Nullable Path speech;

  @Option(names = "--barge-ins", description = "Callers speak over every other reply.")
  boolean bargeIns;

  @Option(
      names = "--slow-consumers",
      description = "A tenth of the callers never read, and a tenth read at half speed.")
  boolean slowConsumers;

  @Option(
      names = "--opus",
      paramLabel = "CODEC",
      description = "Opus over antiphon.v1, with the server on libopus or concentus.")
  @Nullable Opus opus;

  @Option(names = "--tls", description = "Call through TLS.")
  boolean tls;

  @Option(
      names = "--plain-providers",
      description = "The simulators speak plain HTTP/1.1, and not TLS and HTTP/2.")
  boolean plainProviders;

  @Option(
      names = "--outages",
      description = "Kill and restart each stage's first provider, under 300 calls or --calls.")
  boolean outages;

  @Option(
      names = "--burst",
      paramLabel = "LIMIT",
      description = "Dial twice this limit within 2 s: the excess must get 503, and the rest hold.")
  @Nullable Integer burst;

  @Option(
      names = "--fresh",
      paramLabel = "N",
      description = "Dial this many calls within 15 s of the server's start: all must hold.")
  @Nullable Integer fresh;

  @Option(
      names = "--doubao",
      paramLabel = "PIPELINE",
      description = "cascade, dialogue, duplex or translate, against the Doubao simulator.")
  @Nullable Doubao doubao;

  @Option(names = "--compare", description = "Climb with Pipecat and with Antiphon, in turn.")
  boolean compare;

  @Option(
      names = "--baseline",
      paramLabel = "FOLDER",
      description = "Climb in turn with the Antiphon of this other checkout too.")
  @Nullable Path baseline;

  @Option(names = "--runs", paramLabel = "N", description = "How many times to compare (3).")
  int runs = 3;

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "Call this running server, and start none.")
  @Nullable URI url;

  @Option(names = "--key", paramLabel = "KEY", description = "Its API key.")
  String key = "";

  @Option(
      names = "--simulator-port",
      paramLabel = "N",
      description = "Where its simulators listen (8090).")
  int simulatorPort = 8090;

  @Option(
      names = "--server-command",
      paramLabel = "COMMAND",
      description = "A shell command to run in place of ./antiphon serve.")
  String serverCommand = "";

  @Option(names = "--no-pin", description = "Pin nothing, so that the server has every core.")
  boolean noPin;

  @Option(
      names = "--out",
      paramLabel = "FOLDER",
      description = "Where the table, the plot and the server's log go (target/load).")
  @Nullable Path out;

  boolean isProduction() {
    return workload == Workload.PRODUCTION;
  }

  boolean isTelephone() {
    return workload == Workload.TELEPHONE;
  }

  boolean hasTls() {
    return tls || isProduction() || isTelephone();
  }

  boolean hasBargeIns() {
    return bargeIns || isProduction();
  }

  /// Whether several servers are climbed in turn.
  boolean alternates() {
    return compare || baseline != null;
  }

  int seconds() {
    return seconds != null ? seconds : burst != null || fresh != null ? 48 : 24;
  }

  String describeWorkload() {
    var parts = new ArrayList<String>();
    parts.add(doubao == null ? "the cascade" : "Doubao " + lowerCase(doubao));
    String pcm = isTelephone() ? "Twilio's mu-law" : "base64 PCM";
    parts.add(opus == null ? pcm : "Opus on " + lowerCase(opus));
    Map.of("TLS", hasTls(), "barge-ins", hasBargeIns(), "slow consumers", slowConsumers)
        .entrySet()
        .stream()
        .filter(Map.Entry::getValue)
        .map(Map.Entry::getKey)
        .sorted()
        .forEach(parts::add);
    if (isProduction()) {
      parts.add("turns at random, and 95% of pauses to be judged");
    }
    return (workload == null ? "" : lowerCase(workload) + ": ") + String.join(", ", parts);
  }

  /// A server that someone else started does not trust the run's certificate.
  Transport transport() {
    boolean plain = workload == null ? compare : workload == Workload.PLAIN;
    return plain || plainProviders || url != null ? Transport.PLAIN : Transport.HOSTED;
  }

  String providers() {
    Transport transport = transport();
    String openAi =
        transport.tls()
            ? "TLS and HTTP/2, with " + transport.maxStreams() + " streams to a connection"
            : "plain HTTP/1.1";
    if (isTelephone()) {
      return "Deepgram's and Cartesia's WebSockets over TLS, and for the LLM " + openAi;
    }
    return doubao == null ? openAi : "Doubao's is plain, and any other " + openAi;
  }

  static String lowerCase(Enum<?> choice) {
    return choice.name().toLowerCase(Locale.ROOT);
  }

  /// The largest load that the run may try.
  int mostCalls() {
    if (burst != null) {
      return 2 * burst;
    }
    if (fresh != null) {
      return fresh;
    }
    return calls.stream().max(Integer::compare).orElse(outages ? OUTAGE_CALLS : maxCalls);
  }

  /// @throws IllegalArgumentException with the first thing that is wrong
  void validate() {
    calls.forEach(count -> within("--calls", count, 1, MOST_CALLS));
    within("--max-calls", maxCalls, 1, MOST_CALLS);
    within("--from", from, 0, maxCalls);
    within("--seconds", seconds(), 1, 43_200);
    within("--interval", interval, 12, 43_200);
    within("--warm-up", warmUp, 0, 600);
    within("--runs", runs, 1, 20);
    within("--simulator-port", simulatorPort, 1, 65_535);
    refuse(noIdle && calls.isEmpty(), "--no-idle needs --calls: a climb judges waits");
    refuse(from > 0 && !calls.isEmpty(), "--from begins a climb, and --calls makes none");
    refuse(
        compare && (opus != null || doubao != null || isTelephone()),
        "--compare climbs with the stock protocol, so it takes none of --opus, --doubao and"
            + " --workload telephone");
    refuse(
        alternates() && (url != null || !calls.isEmpty() || outages),
        "--compare and --baseline climb with servers of their own, so they take none of --url,"
            + " --calls and --outages");
    refuse(
        baseline != null && !Files.isExecutable(baseline.resolve("antiphon")),
        "--baseline must be a folder with the launcher antiphon in it");
    validateWorkload();
    validateScenario();
    refuse(
        url != null && (tls || !serverCommand.isEmpty()),
        "--url starts no server, so it takes neither --server-command nor --tls (use wss://)");
    refuse(
        hasBargeIns() && doubao == Doubao.TRANSLATE,
        "a translation takes no --barge-ins: it never stops");
    refuse(
        outages && (url != null || doubao != null || slowConsumers || from > 0),
        "--outages takes none of --url, --doubao, --slow-consumers and --from");
    refuse(outages && calls.size() > 1, "--outages takes one number of --calls");
    refuse(url == null && !key.isEmpty(), "--key needs --url");
    refuse(!key.matches("\\p{Graph}*"), "--key must be ASCII, with no spaces");
    refuse(
        url != null
            && (url.getHost() == null
                || !String.valueOf(url.getScheme()).matches("wss?")
                || url.getRawPath().isEmpty()
                || url.getPort() > 65_535
                || url.getUserInfo() != null),
        "--url must be such as ws://127.0.0.1:8080/v1/realtime");
    refuse(
        slowConsumers && (hasTls() || (url != null && url.getScheme().equals("wss"))),
        "--slow-consumers cannot go through TLS, which reads whole records");
  }

  private void validateWorkload() {
    refuse(workload == Workload.PLAIN && tls, "--workload plain takes no --tls");
    refuse(
        (isProduction() || isTelephone()) && (plainProviders || url != null || doubao != null),
        "--workload production and telephone have TLS to their own providers, so they take none of"
            + " --plain-providers, --url and --doubao");
    refuse(
        isTelephone() && (opus != null || outages || burst != null),
        "--workload telephone takes none of --opus, --outages and --burst");
  }

  private void validateScenario() {
    if (burst == null && fresh == null) {
      return;
    }
    within("--burst", burst == null ? 1 : burst, 1, MOST_CALLS / 2);
    within("--fresh", fresh == null ? 1 : fresh, 1, MOST_CALLS);
    refuse(
        (burst != null && fresh != null)
            || alternates()
            || outages
            || slowConsumers
            || url != null
            || from > 0
            || !calls.isEmpty(),
        "--burst and --fresh each run alone, with none of --compare, --baseline, --outages,"
            + " --slow-consumers, --url, --from and --calls");
  }

  private static void within(String flag, int value, int least, int most) {
    refuse(value < least || value > most, flag + " must be from " + least + " to " + most);
  }

  private static void refuse(boolean wrong, String why) {
    if (wrong) {
      throw new IllegalArgumentException(why);
    }
  }
}
