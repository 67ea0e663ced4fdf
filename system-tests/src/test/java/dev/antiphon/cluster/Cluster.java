package dev.antiphon.cluster;

import static dev.antiphon.providers.testing.Ports.freePort;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.internal.cli.Main;
import dev.antiphon.internal.cli.Program;
import dev.antiphon.internal.cli.Simulated;
import dev.antiphon.internal.dialect.xiaozhi.DeviceCall;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.LocalPostgres;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.SimulatedTwilio;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/// Two nodes, each a process, behind a real nginx and on a real PostgreSQL. Their providers are
/// simulated.
final class Cluster implements AutoCloseable {
  static final String KEY = "sk-key-of-the-cluster-tests";

  private static final String PUBLIC_URL = "https://voice.example.com";
  private static final String TWILIO_TOKEN = "auth-token-of-the-cluster-tests";

  final Nginx nginx;
  final OpenAiSimulator providers;
  final HttpClient http;

  private final Path folder;
  private final int[] ports = {freePort(), freePort()};
  private final Map<String, String> settings;
  private final List<Program> started = new ArrayList<>();

  Cluster(Path folder, LocalPostgres postgres) throws Exception {
    this.folder = folder;
    String journal = postgres.newDatabase();
    nginx = new Nginx(folder, ports[0], ports[1]);
    http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .sslContext(nginx.trust())
            .build();
    providers = new OpenAiSimulator();
    settings = Simulated.settings(providers, "ASR", "LLM", "TTS");
    settings.put("VOICEAGENT_JOURNAL_URL", journal);
    settings.put("VOICEAGENT_API_KEYS", KEY);
    settings.put("VOICEAGENT_TOKEN_SECRET", "the-same-long-secret-on-every-node-of-the-tests");
    settings.put("VOICEAGENT_PUBLIC_URL", PUBLIC_URL);
    settings.put("VOICEAGENT_XIAOZHI_DEVICES", DeviceCall.ID);
    settings.put("VOICEAGENT_TURN_MANAGER", "plain");
    // A telephone call waits in silence while a node starts, which a slow machine makes long.
    settings.put("VOICEAGENT_REPROMPT_SECONDS", "0");
    settings.put("TWILIO_AUTH_TOKEN", TWILIO_TOKEN);
  }

  /// For the nodes that are started later.
  void set(String name, String value) {
    settings.put(name, value);
  }

  /// Starts node 0 or 1, and waits until it listens.
  Program start(int node, int drainSeconds) throws Exception {
    settings.put("VOICEAGENT_PORT", Integer.toString(ports[node]));
    settings.put("VOICEAGENT_DRAIN_SECONDS", Integer.toString(drainSeconds));
    Program program =
        Program.java(
            folder, settings, "-Xmx256m", "-XX:+UseSerialGC", Main.class.getName(), "serve");
    started.add(program);
    program.awaitUrl();
    return program;
  }

  SimulatedTwilio twilio() {
    return new SimulatedTwilio(nginx.port, PUBLIC_URL, TWILIO_TOKEN);
  }

  /// Asks the node itself.
  boolean isDraining(int node) {
    return get("http://127.0.0.1:" + ports[node] + "/health/ready").statusCode() == 503;
  }

  /// Reads the journal through nginx, over TLS.
  JsonNode journal(String path) {
    HttpResponse<String> answer = get("https://127.0.0.1:" + nginx.tlsPort + "/v1/calls" + path);
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return RealtimeTestClient.json(answer.body());
  }

  private HttpResponse<String> get(String url) {
    var request = HttpRequest.newBuilder(URI.create(url)).header("Authorization", "Bearer " + KEY);
    try {
      return http.send(request.build(), BodyHandlers.ofString());
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /// What nginx and every node have logged.
  String logs() throws IOException {
    var logs = new StringBuilder(nginx.read("access.log")).append(nginx.read("error.log"));
    for (Program node : started) {
      logs.append(node.log());
    }
    return logs.toString();
  }

  @Override
  public void close() throws InterruptedException {
    try (nginx;
        providers;
        http) {
      for (Program node : started) {
        node.close();
      }
    }
  }
}
