package dev.antiphon.load;

import dev.antiphon.providers.testing.http.Transport;
import java.net.URI;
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
      names = "--calls",
      paramLabel = "N",
      split = ",",
      description = "Measure these loads, and do not climb.")
  List<Integer> calls = List.of();

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "How long each load of --calls is measured, or each outage lasts (24).")
  int seconds = 24;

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
      names = "--doubao",
      paramLabel = "PIPELINE",
      description = "cascade, dialogue, duplex or translate, against the Doubao simulator.")
  @Nullable Doubao doubao;

  @Option(names = "--compare", description = "Climb with Pipecat and with Antiphon, in turn.")
  boolean compare;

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

  @Option(names = "--no-pin", description = "Pin nothing to a core.")
  boolean noPin;

  @Option(
      names = "--out",
      paramLabel = "FOLDER",
      description = "Where the table, the plot and the server's log go (target/load).")
  @Nullable Path out;

  String workload() {
    var parts = new ArrayList<String>();
    parts.add(doubao == null ? "the cascade" : "Doubao " + lowerCase(doubao));
    parts.add(opus == null ? "base64 PCM" : "Opus on " + lowerCase(opus));
    Map.of("TLS", tls, "barge-ins", bargeIns, "slow consumers", slowConsumers).entrySet().stream()
        .filter(Map.Entry::getValue)
        .map(Map.Entry::getKey)
        .sorted()
        .forEach(parts::add);
    return String.join(", ", parts);
  }

  /// Pipecat and a server that someone else started do not trust the run's certificate, and a
  /// comparison gives both servers the same.
  Transport transport() {
    return plainProviders || compare || url != null ? Transport.PLAIN : Transport.HOSTED;
  }

  String providers() {
    Transport transport = transport();
    String openAi =
        transport.tls()
            ? "TLS and HTTP/2, with " + transport.maxStreams() + " streams to a connection"
            : "plain HTTP/1.1";
    return doubao == null ? openAi : "Doubao's is plain, and any other " + openAi;
  }

  static String lowerCase(Enum<?> choice) {
    return choice.name().toLowerCase(Locale.ROOT);
  }

  /// The largest load that the run may try.
  int mostCalls() {
    return calls.stream().max(Integer::compare).orElse(outages ? OUTAGE_CALLS : maxCalls);
  }

  /// @throws IllegalArgumentException with the first thing that is wrong
  void validate() {
    calls.forEach(count -> within("--calls", count, 1, MOST_CALLS));
    within("--max-calls", maxCalls, 1, MOST_CALLS);
    within("--from", from, 0, maxCalls);
    within("--seconds", seconds, 1, 43_200);
    within("--interval", interval, 12, 43_200);
    within("--warm-up", warmUp, 0, 600);
    within("--runs", runs, 1, 20);
    within("--simulator-port", simulatorPort, 1, 65_535);
    refuse(noIdle && calls.isEmpty(), "--no-idle needs --calls: a climb judges waits");
    refuse(from > 0 && !calls.isEmpty(), "--from begins a climb, and --calls makes none");
    refuse(
        compare && (url != null || opus != null || doubao != null || tls || !calls.isEmpty()),
        "--compare climbs with the stock protocol, so it takes none of --url, --opus, --doubao,"
            + " --tls and --calls");
    refuse(
        url != null && (tls || !serverCommand.isEmpty()),
        "--url starts no server, so it takes neither --server-command nor --tls (use wss://)");
    refuse(
        bargeIns && doubao == Doubao.TRANSLATE,
        "a translation takes no --barge-ins: it never stops");
    refuse(
        outages && (compare || url != null || doubao != null || slowConsumers || from > 0),
        "--outages takes none of --compare, --url, --doubao, --slow-consumers and --from");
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
        slowConsumers && (tls || (url != null && url.getScheme().equals("wss"))),
        "--slow-consumers cannot go through TLS, which reads whole records");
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
