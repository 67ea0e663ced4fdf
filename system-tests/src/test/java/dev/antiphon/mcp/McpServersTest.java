package dev.antiphon.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.Antiphon;
import dev.antiphon.internal.cli.Program;
import dev.antiphon.internal.cli.Simulated;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.ChatStream;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.providers.testing.Ports;
import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.ScriptedSpeech;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/// Calls use the tools of real MCP servers. The model is simulated: it lists the tools that it is
/// offered, or calls the one that the caller names and repeats the result.
@Execution(ExecutionMode.CONCURRENT)
class McpServersTest {
  private static final String KEY = "test-key";
  private static final String HOURS = "clinic__hours {\"day\":\"Monday\"}";
  private static final String OPEN = "On Monday from nine to five.";
  private static final String SUM = "everything__get-sum {\"a\":2,\"b\":3}";
  private static final String MAIN = "dev.antiphon.internal.cli.Main";

  @TempDir private Path folder;
  @AutoClose private RealServers servers;

  @AutoClose
  private final OpenAiSimulator model = new OpenAiSimulator().onChat(McpServersTest::answer);

  @BeforeEach
  void findServers() {
    servers = new RealServers(folder);
  }

  @AfterEach
  void theModelWasAskedNothingThatItWouldRefuse() {
    assertThat(model.violations()).isEmpty();
  }

  private static void answer(OpenAiSimulator.Request request, ChatStream out) throws IOException {
    String[] words = request.lastText().split(" ", 2);
    if (request.lastRole().equals("tool")) {
      out.say(request.lastText());
    } else if (words[0].contains("__")) {
      out.callTool(words[0], words[1]);
    } else {
      String names =
          request
              .body()
              .path("tools")
              .valueStream()
              .map(tool -> tool.at("/function/name").asText())
              .collect(Collectors.joining(" "));
      out.say(names.isEmpty() ? "none" : names);
    }
  }

  private Antiphon.Builder server(Map<String, ?> mcpServers) throws IOException {
    return ScriptedSpeech.server()
        .setting("API_KEYS", KEY)
        .setting("TURN_MANAGER", "plain") // Nobody speaks, so no turn model need be loaded.
        .setting("JOURNAL_URL", "jdbc:sqlite:" + folder.resolve("journal.db"))
        .setting("LLM_BASE_URL", model.baseUrl())
        .setting("LLM_MODEL", "simulated")
        .setting("LLM_TIMEOUT_MS", "60000")
        .setting("MCP_CONFIG", servers.config(mcpServers));
  }

  private static RealtimeTestClient call(int port, String credential) {
    return RealtimeTestClient.connect(
        RealtimeTestClient.uri(port, ""),
        Map.of("Authorization", "Bearer " + credential),
        "antiphon.v1");
  }

  private static void send(RealtimeTestClient caller, String text) {
    caller.type(text);
    caller.send("response.create", "'response':{'output_modalities':['text']}");
  }

  private static String reply(RealtimeTestClient caller) {
    JsonNode response = caller.awaitResponse();
    assertThat(response.path("status").asText()).as(response.toString()).isEqualTo("completed");
    return response.at("/output/0/content/0/text").asText();
  }

  private static String ask(RealtimeTestClient caller, String text) {
    send(caller, text);
    return reply(caller);
  }

  /// Slowly, since a call may send only so many commands.
  private static void askUntil(RealtimeTestClient caller, String text, String wanted)
      throws InterruptedException {
    for (int tries = 0; !ask(caller, text).contains(wanted); tries++) {
      assertThat(tries).as("Tries until the answer has " + wanted).isLessThan(240);
      Thread.sleep(250);
    }
  }

  @Test
  void aCallUsesAToolOfEachServerAndGoesOnWhenEitherIsKilled() throws Exception {
    int port = Ports.freePort();
    Process clinic = servers.startClinic("streamable-http", port);
    Map<String, ?> config =
        Map.of(
            "clinic", Map.of("url", "http://127.0.0.1:" + port + "/mcp"),
            "everything", servers.everything(Map.of()));
    try (var server = server(config).start();
        var caller = call(server.port(), KEY);
        var other = call(server.port(), KEY)) {
      askUntil(caller, "list", "everything__get-sum");
      askUntil(caller, "list", "clinic__hours");
      assertThat(ask(caller, HOURS)).isEqualTo(OPEN);
      assertThat(ask(caller, SUM)).contains("5");
      assertThat(ask(other, SUM)).contains("5");
      assertThat(servers.everythingProcesses()).as("Calls share a process").hasSize(1);
      assertThat(ask(caller, "clinic__hours {}")).contains("\"error\"", "day");
      assertThat(ask(caller, "everything__get-tiny-image {}")).contains("[Left out: an image");

      send(caller, "clinic__book {\"name\":\"Zoë\",\"seconds\":600}");
      Eventually.until("the booking has begun", () -> !servers.bookings().isEmpty());
      clinic.destroyForcibly();
      assertThat(reply(caller)).contains("\"error\"", "may or may not have run");
      assertThat(ask(caller, HOURS)).contains("\"error\"", "was not run");
      assertThat(ask(caller, SUM)).contains("5");

      servers.startClinic("streamable-http", port);
      askUntil(caller, HOURS, OPEN);
      assertThat(servers.bookings()).containsExactly("Zoë");

      ProcessHandle killed = servers.everythingProcesses().getFirst();
      send(caller, "everything__trigger-long-running-operation {\"duration\":600}");
      assertThat(ask(other, HOURS)).isEqualTo(OPEN);
      killed.destroyForcibly();
      askUntil(other, SUM, "The sum");
      assertThat(reply(caller)).contains("\"error\"");
      assertThat(ask(caller, SUM)).contains("5");
    }
    assertThat(servers.everythingProcesses()).isEmpty();
  }

  @Test
  void aChildThatIsKilledInAToolIsStartedAgainAndNotAskedAgain() throws Exception {
    try (var server = server(Map.of("clinic", RealServers.clinicOverStdio())).start();
        var caller = call(server.port(), KEY)) {
      askUntil(caller, "list", "clinic__process_id_");
      String renamed = ask(caller, "list").replaceAll(".* ", "");
      long pid = Long.parseLong(ask(caller, renamed + " {}"));

      send(caller, "clinic__book {\"name\":\"Li\",\"seconds\":600}");
      Eventually.until("the booking has begun", () -> !servers.bookings().isEmpty());
      ProcessHandle.of(pid).orElseThrow().destroyForcibly();

      assertThat(reply(caller)).contains("may or may not have run");
      askUntil(caller, HOURS, OPEN);
      assertThat(servers.bookings()).containsExactly("Li");
    }
  }

  @Test
  void aServerThatIsDownAtStartUpJoinsACallAndASlowToolCostsOnlyItsResult() throws Exception {
    int port = Ports.freePort();
    Map<String, ?> clinic =
        Map.of(
            "url",
            "http://127.0.0.1:" + port + "/sse",
            "timeoutSeconds",
            1,
            "excludeTools",
            List.of("process.id"));
    try (var server = server(Map.of("clinic", clinic)).start();
        var caller = call(server.port(), KEY)) {
      assertThat(ask(caller, "list")).isEqualTo("none");

      servers.startClinic("sse", port);
      askUntil(caller, HOURS, OPEN);
      assertThat(ask(caller, "list")).isEqualTo("clinic__hours clinic__book");
      assertThat(ask(caller, "clinic__book {\"name\":\"Li\",\"seconds\":600}"))
          .contains("did not finish in 1 seconds");
      askUntil(caller, HOURS, OPEN);
    }
  }

  @Test
  void sessionsAndClientSecretsChooseAmongTheToolsAndKeepThemOnAResume() throws Exception {
    int port = Ports.freePort();
    servers.startClinic("streamable-http", port);
    String url = "http://127.0.0.1:" + port + "/mcp?key=hush-1";
    Map<String, ?> clinic = Map.of("url", url, "headers", Map.of("X-Key", "hush-2"));
    String named = "'tools':[{'type':'mcp','server_label':'clinic',%s}]";
    try (var server = server(Map.of("clinic", clinic)).start()) {
      try (var caller = call(server.port(), KEY)) {
        askUntil(caller, "list", "clinic__book");
        caller.update(
            named.formatted("'server_url':'" + url + "','allowed_tools':{'read_only':true}"));
        assertThat(caller.events().toString()).doesNotContain("hush");
        assertOffered(server, caller, "clinic__hours");
      }
      try (var visitor = call(server.port(), mint(server, ""))) {
        visitor.send(
            "session.update", "'session':{" + named.formatted("'allowed_tools':null") + "}");
        assertThat(visitor.awaitError().path("message").asText()).contains("minted with");
        visitor.send(
            "response.create", "'response':{" + named.formatted("'allowed_tools':null") + "}");
        assertThat(visitor.awaitError().path("message").asText()).contains("minted with");
        visitor.update("'tools':null");
        assertOffered(server, visitor, "none");
      }
      try (var visitor =
          call(server.port(), mint(server, named.formatted("'allowed_tools':['hours']")))) {
        visitor.update(named.formatted("'allowed_tools':['book']"));
        visitor.update("'tools':[]");
        assertOffered(server, visitor, "clinic__hours");
      }
      runAgentsSdk(server.uri(), url);
    }
    assertThat(servers.bookings()).isEmpty();
    String journal = new String(Files.readAllBytes(folder.resolve("journal.db")), UTF_8);
    assertThat(List.of(journal.contains("server_label"), journal.contains("hush")))
        .containsExactly(true, false);
  }

  /// Before and after a resume, even if the model asks for another.
  private static void assertOffered(Antiphon server, RealtimeTestClient caller, String tools) {
    assertThat(ask(caller, "list")).isEqualTo(tools);
    try (var resumed = RealtimeTestClient.resume(server.port(), caller.resumeToken())) {
      assertThat(ask(resumed, "list")).isEqualTo(tools);
      assertThat(ask(resumed, "clinic__book {\"name\":\"Li\"}")).contains("no tool of that name");
    }
  }

  private static String mint(Antiphon server, String session) throws Exception {
    var request =
        HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + server.port() + "/v1/realtime/client_secrets"))
            .header("Authorization", "Bearer " + KEY)
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    ("{'session':{" + session + "}}").replace('\'', '"')))
            .build();
    try (var http = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build()) {
      HttpResponse<String> minted = http.send(request, HttpResponse.BodyHandlers.ofString());
      assertThat(minted.statusCode()).as(minted.body()).isEqualTo(200);
      return RealtimeTestClient.json(minted.body()).path("value").asText();
    }
  }

  private void runAgentsSdk(URI server, String mcpUrl) throws Exception {
    Path scripts = Prerequisites.root().resolve("system-tests/sdks");
    Prerequisites.require(
        Files.exists(scripts.resolve("node_modules/@openai/agents-realtime")),
        "@openai/agents-realtime, which .ci/run installs,");
    Path log = folder.resolve("sdk.log");
    var builder =
        new ProcessBuilder("node", "hosted-mcp.mjs", server.toString(), mcpUrl)
            .directory(scripts.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().keySet().retainAll(Set.of("PATH", "HOME"));
    builder.environment().put("OPENAI_AGENTS_DISABLE_TRACING", "1");
    Process script = builder.start();
    try {
      boolean passed = script.waitFor(2, TimeUnit.MINUTES) && script.exitValue() == 0;
      assertThat(passed).as(Files.readString(log)).isTrue();
    } finally {
      script.destroyForcibly();
    }
  }

  @Test
  void aChildHasNoneOfTheServersKeysAndEndsWithItEvenIfItIgnoresSignals() throws Exception {
    Map<String, String> settings = Simulated.settings(model, "ASR", "LLM", "TTS");
    settings.putAll(
        Map.of("VOICEAGENT_PORT", "0", "VOICEAGENT_API_KEYS", KEY, "DESK_TOKEN", "hush-3"));
    settings.putAll(Map.of("VOICEAGENT_TURN_MANAGER", "plain", "VOICEAGENT_JOURNAL_URL", "none"));
    Map<String, ?> stubborn =
        Map.of(
            "command", "sh", "args", List.of("-c", "trap '' TERM; echo hush-4 >&2; sleep 600; :"));
    settings.put(
        "VOICEAGENT_MCP_CONFIG",
        servers.config(
            Map.of(
                "everything",
                servers.everything(Map.of("TOKEN", "${env:DESK_TOKEN}")),
                "stubborn",
                stubborn)));
    try (var server = Program.java(folder, settings, MAIN, "serve")) {
      try (var caller = call(server.awaitUrl().getPort(), KEY)) {
        askUntil(caller, "list", "everything__get-env");
        assertThat(ask(caller, "everything__get-env {}"))
            .contains("\"TOKEN\": \"hush-3\"", "PATH")
            .doesNotContain("VOICEAGENT", "DESK_TOKEN", KEY);
        caller.hangUp();
      }
      List<ProcessHandle> children = server.handle().descendants().toList();
      assertThat(children).hasSize(3);

      server.terminate();
      server.awaitExit();

      // One that nobody has reaped still counts as alive, but has no command.
      assertThat(children).noneMatch(child -> child.info().command().isPresent());
      assertThat(server.log())
          .contains("'everything' is connected", "'stubborn' has not answered yet")
          .doesNotContain("hush", "SLF4J");
    }
  }
}
