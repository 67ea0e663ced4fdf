package dev.antiphon.internal.dialect.xiaozhi;

import static dev.antiphon.internal.dialect.xiaozhi.SimulatedDevice.ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.antiphon.Antiphon;
import dev.antiphon.internal.access.SignedTokens;
import dev.antiphon.internal.access.UndelayedGuesses;
import dev.antiphon.internal.transport.Handshake;
import dev.antiphon.internal.transport.Refusal;
import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.RawSocketClient;
import dev.antiphon.testing.RawSocketClient.Answer;
import dev.antiphon.testing.ScriptedSpeech;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XiaozhiAccessTest {
  private static final String OTHER = "02:00:00:00:00:02";
  private static final String OTA = "/xiaozhi/ota/";
  private static final String KEY = "3f9a1c7e5b82d04f6a93c1e7";
  private static final String CLIENT = "Client-Id: " + SimulatedDevice.CLIENT_ID;
  private static final String HOST = "Host: localhost";

  @TempDir private Path folder;
  private final CapturedLog log = new CapturedLog("dev.antiphon.internal.dialect.xiaozhi");
  private final CompletableFuture<Map<String, String>> metadata = new CompletableFuture<>();

  @AfterEach
  void stop() {
    log.close();
  }

  private Antiphon start(String... settings) {
    return ScriptedSpeech.server(settings)
        .setting("JOURNAL_URL", "jdbc:sqlite:" + folder.resolve("journal.db"))
        .agent(
            call -> {
              metadata.complete(call.metadata());
              return (_, _) -> {};
            })
        .start();
  }

  private static Answer post(Antiphon server, String path, String... headers) throws IOException {
    String body = "{\"version\":2,\"application\":{\"name\":\"xiaozhi\",\"version\":\"2.4.2\"}}";
    try (var client = RawSocketClient.connect(server.port())) {
      return client.request(
          "POST %s HTTP/1.1\r\n%s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
              .formatted(path, String.join("\r\n", headers), body.length(), body));
    }
  }

  private static JsonNode json(Answer answer) throws IOException {
    assertThat(answer.status()).as(answer.body()).isEqualTo(200);
    return new ObjectMapper().readTree(answer.body());
  }

  private static String token(Antiphon server, String id) throws IOException {
    return json(post(server, OTA, HOST, "Device-Id: " + id, CLIENT))
        .at("/websocket/token")
        .asText();
  }

  private static int upgrade(Antiphon server, String id, String header) throws IOException {
    try (var client = RawSocketClient.connect(server.port())) {
      return client.upgrade("/xiaozhi/v1/", "Device-Id: " + id, header).status();
    }
  }

  @Test
  void onLoopbackAnyDeviceIsToldWhereToCall() throws Exception {
    try (var server = start()) {
      JsonNode reply = json(post(server, OTA, "Host: box.localhost", "Device-Id: " + ID));
      assertThat(reply.fieldNames()).toIterable().containsExactly("websocket", "server_time");
      assertThat(reply.at("/websocket/url").asText())
          .isEqualTo("ws://box.localhost:" + server.port() + "/xiaozhi/v1/");
      assertThat(reply.at("/websocket/version").intValue()).isEqualTo(1);
      assertThat(reply.at("/server_time/timestamp").longValue())
          .isBetween(System.currentTimeMillis() - 60_000, System.currentTimeMillis());

      reply = json(post(server, "/xiaozhi/ota", "Host: box.localhost:81", "Device-Id: " + ID));
      assertThat(reply.at("/websocket/url").asText())
          .isEqualTo("ws://box.localhost:81/xiaozhi/v1/");

      try (var _ = new SimulatedDevice(server.port(), 1, "any")) {
        assertThat(metadata.get(30, TimeUnit.SECONDS)).containsEntry("antiphon.verified", "false");
      }
    }
  }

  @Test
  void aBrowserIsToldWhatToDoAndAForeignPageGetsNothing() throws Exception {
    try (var server = start();
        var browser = RawSocketClient.connect(server.port())) {
      Answer page = browser.request("GET /xiaozhi/ota HTTP/1.1\r\n" + HOST + "\r\n\r\n");
      assertThat(page.body()).contains("OTA URL", "ws://localhost:" + server.port());

      String origin = "Origin: https://example.com";
      assertThat(post(server, OTA, HOST, "Device-Id: " + ID, origin).status()).isEqualTo(403);
      assertThat(upgrade(server, ID, origin)).isEqualTo(403);
      assertThat(post(server, OTA, HOST).body()).contains("Device-Id");
      assertThat(post(server, OTA, HOST, "Device-Id: <b>{0}").status()).isEqualTo(400);
      assertThat(post(server, OTA, "Host: [::1]:80", "Device-Id: " + ID).body()).contains("IPv4");
      assertThat(log.lines).isEmpty();
    }
  }

  @Test
  void aTunnelThatNoSettingNamesIsNotLoopback() throws Exception {
    try (var server = start()) {
      assertThat(post(server, OTA, "Host: voice.example.com", "Device-Id: " + ID).status())
          .isEqualTo(403);
      assertThat(upgrade(server, ID, "X-Forwarded-For: 192.0.2.7")).isEqualTo(403);
    }
  }

  @ParameterizedTest
  @CsvSource({"API_KEYS, sk-one", "XIAOZHI_DEVICES, " + OTHER})
  void otherwiseAnUnlistedDeviceIsRefusedAndLoggedOnce(String setting, String value)
      throws Exception {
    try (var server = start(setting, value)) {
      assertThat(post(server, OTA, HOST, "Device-Id: " + ID).status()).isEqualTo(403);
      assertThat(post(server, OTA, HOST, "Device-Id: 02-00-00-AB-CD-EF").status()).isEqualTo(403);
      assertThat(upgrade(server, ID, "Authorization: Bearer sk-one")).isEqualTo(403);
      assertThat(log.lines).singleElement().asString().contains(ID, "VOICEAGENT_XIAOZHI_DEVICES");
    }
  }

  @Test
  void theSocketDoesNotRevealWhichIdsAreListed() throws Exception {
    try (var server = start("XIAOZHI_DEVICES", ID);
        var listed = RawSocketClient.connect(server.port());
        var unlisted = RawSocketClient.connect(server.port())) {
      assertThat(listed.upgrade("/xiaozhi/v1/", "Device-Id: " + ID))
          .isEqualTo(unlisted.upgrade("/xiaozhi/v1/", "Device-Id: " + OTHER));
      assertThat(log.lines)
          .satisfiesExactly(
              line -> assertThat(line).contains(ID, "its token"),
              line -> assertThat(line).contains(OTHER, "VOICEAGENT_XIAOZHI_DEVICES"));
    }
  }

  @Test
  void aTokenIsOneDevicesAndOutlivesARestartButNotItsListing() throws Exception {
    String token;
    try (var server =
        start("API_KEYS", "sk-one", "XIAOZHI_DEVICES", "02-00-00-AB-CD-EF, " + OTHER + ",")) {
      token = token(server, ID);
      assertThat(upgrade(server, OTHER, "Authorization: Bearer " + token)).isEqualTo(403);
      assertThat(upgrade(server, ID, "Authorization: Bearer sk-one")).isEqualTo(403);
      assertThat(upgrade(server, ID, "Client-Id: no-token")).isEqualTo(403);
      assertThat(log.lines).hasSize(2).noneMatch(line -> line.contains(token));
    }
    try (var server = start("API_KEYS", "sk-one", "XIAOZHI_DEVICES", ID);
        var _ = new SimulatedDevice(server.port(), 1, token)) {
      assertThat(metadata.get(30, TimeUnit.SECONDS))
          .isEqualTo(
              Map.of(
                  "antiphon.dialect",
                  "xiaozhi",
                  "antiphon.device_id",
                  ID,
                  "antiphon.verified",
                  "true"));
    }
    try (var server = start("API_KEYS", "sk-one", "XIAOZHI_DEVICES", OTHER)) {
      assertThat(upgrade(server, ID, "Authorization: Bearer " + token)).isEqualTo(403);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "https://voice.example.com/, wss://voice.example.com/xiaozhi/v1/",
    "http://192.0.2.10:81/a/b, ws://192.0.2.10:81/a/b/xiaozhi/v1/",
    "https://[2001:db8::1], no colon in VOICEAGENT_PUBLIC_URL"
  })
  void thePublicUrlWinsOverTheRequest(String publicUrl, String told) throws Exception {
    try (var server = start("PUBLIC_URL", publicUrl, "API_KEYS", KEY, "XIAOZHI_DEVICES", ID)) {
      assertThat(post(server, OTA, HOST, "Device-Id: " + ID, CLIENT).body()).contains(told);
    }
  }

  @Test
  void aMistypedIdStopsTheStart() {
    assertThatThrownBy(() -> start("XIAOZHI_DEVICES", ID + ",02:00"))
        .hasMessageContainingAll("VOICEAGENT_XIAOZHI_DEVICES", "MAC addresses");
  }

  @Test
  void whileTheDatabaseIsDownNoTokenIsIssuedButOldOnesHold() throws Exception {
    var tokens = new SignedTokens("secret");
    Function<ListedDevices.Store, DeviceAccess> node =
        store ->
            new DeviceAccess(
                new ListedDevices(Set.of(ID), store), true, tokens, UndelayedGuesses.throttle());
    var request = new Handshake(OTA, Map.of(), Map.of("Device-Id", ID, "Client-Id", "own"));
    String token = node.apply((_, client) -> client).issueToken(request);
    DeviceAccess cutOff = node.apply((_, _) -> null);

    assertThatThrownBy(() -> cutOff.issueToken(request)).hasMessageContaining("503");
    assertThat(cutOff.admit(request.withDefault("Authorization", "Bearer " + token))).isEqualTo(ID);
  }

  @Test
  void inventedIdsDoNotFillTheLog() {
    var none = new ListedDevices(Set.of(), (_, client) -> client);
    var access =
        new DeviceAccess(none, true, new SignedTokens("secret"), UndelayedGuesses.throttle());
    for (int i = 0; i < DeviceAccess.MAX_LOGGED + 5; i++) {
      String id =
          HexFormat.ofDelimiter(":").formatHex(new byte[] {2, 0, 0, 0, (byte) (i >> 8), (byte) i});
      var request = new Handshake(OTA, Map.of(), Map.of("Device-Id", id));
      assertThatThrownBy(() -> access.issueToken(request)).isInstanceOf(Refusal.class);
    }
    assertThat(log.lines).hasSize(DeviceAccess.MAX_LOGGED).last().asString().contains("No more");
  }
}
