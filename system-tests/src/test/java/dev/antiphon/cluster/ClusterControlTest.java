package dev.antiphon.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.cli.Program;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.Ports;
import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.LocalPostgres;
import dev.antiphon.testing.SimulatedWebhook;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// OpenAI's `OpenAIRealtimeSIP` controls a Twilio call through nginx.
class ClusterControlTest {
  private static final Path SCRIPTS = Prerequisites.root().resolve("system-tests/sdks");

  @TempDir Path folder;

  @Test
  void itRunsAToolOnACallOfTheOtherNode() throws Exception {
    Prerequisites.require(
        Files.exists(SCRIPTS.resolve("node_modules/@openai/agents-realtime")),
        "@openai/agents-realtime, which .ci/run installs,");
    int port = Ports.freePort();
    try (var postgres = new LocalPostgres();
        var cluster = new Cluster(folder, postgres)) {
      cluster.providers.onChat(
          (request, chat) -> {
            if (!request.body().path("tools").toString().contains("get_weather")) {
              chat.callTool("transfer_to_Forecaster", "{}");
            } else if (request.lastText().contains("sunny")) {
              chat.say("It is " + request.lastText() + ".");
            } else {
              chat.callTool("get_weather", "{\"city\":\"Paris\"}");
            }
          });
      cluster.set("VOICEAGENT_WEBHOOK_URL", "http://127.0.0.1:" + port);
      cluster.set("VOICEAGENT_WEBHOOK_SECRET", SimulatedWebhook.SECRET);
      cluster.start(0, 0);
      cluster.start(1, 0);
      try (var script = startScript(cluster.nginx.port, port)) {
        script.awaitUrl();
        try (var caller = cluster.twilio().call()) {
          assertThat(script.nextLine()).as(script.log() + cluster.logs()).isEqualTo("Joined");
          caller.press("1#");
          assertThat(script.awaitExit()).as(script.log() + cluster.logs()).isZero();
          assertThat(caller.awaitClose().playedMillis()).isPositive();
        }
      }

      // nginx picks the node with the fewest connections, which is never the call's.
      Eventually.until(
          "both sockets are logged",
          () ->
              nodeOf(cluster, "GET /twilio/stream").isPresent()
                  && nodeOf(cluster, "GET /v1/realtime ").isPresent());
      Optional<String> owner = nodeOf(cluster, "GET /twilio/stream");
      assertThat(nodeOf(cluster, "GET /v1/realtime ")).isNotEqualTo(owner);
      assertThat(nodeOf(cluster, "/accept")).isPresent().isNotEqualTo(owner);
    }
  }

  private Program startScript(int serverPort, int webhookPort) throws IOException {
    var environment =
        Map.of(
            "OPENAI_API_KEY",
            Cluster.KEY,
            "OPENAI_WEBHOOK_SECRET",
            SimulatedWebhook.SECRET,
            "OPENAI_AGENTS_DISABLE_TRACING",
            "1");
    String script = SCRIPTS.resolve("agents-sip.mjs").toString();
    return new Program(
        folder,
        environment,
        List.of("node", script, "127.0.0.1:" + serverPort, Integer.toString(webhookPort)));
  }

  /// The upstream's address in the first such line of nginx's access log.
  private static Optional<String> nodeOf(Cluster cluster, String request) {
    try {
      return cluster
          .nginx
          .read("access.log")
          .lines()
          .filter(line -> line.contains(request))
          .map(line -> line.split("\"", -1)[1])
          .findFirst();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
