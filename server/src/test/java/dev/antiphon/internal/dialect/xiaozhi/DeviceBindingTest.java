package dev.antiphon.internal.dialect.xiaozhi;

import static dev.antiphon.testing.RealtimeTestClient.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.Antiphon;
import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.RawSocketClient;
import dev.antiphon.testing.RawSocketClient.Answer;
import dev.antiphon.testing.ScriptedSpeech;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// A listed MAC address is of use only with its device's `Client-Id`.
class DeviceBindingTest {
  private static final String MAC = "02:00:00:ab:cd:ef";
  private static final String OWN = "6f1c1b0e-8d5a-4c57-9d55-0c2f3a4b5c6d";
  private static final String ANOTHER = "b7e90a43-21fc-4e68-a1d7-95c08e3f7b12";

  @TempDir private Path folder;

  @AutoClose
  private final CapturedLog log = new CapturedLog("dev.antiphon.internal.dialect.xiaozhi");

  private Antiphon node(String devices) {
    return ScriptedSpeech.server("API_KEYS", "key", "XIAOZHI_DEVICES", devices)
        .setting("JOURNAL_URL", "jdbc:sqlite:" + folder.resolve("journal.db"))
        .start();
  }

  private static Answer boot(Antiphon server, String clientId) throws IOException {
    return RawSocketClient.http(
        server.port(), "POST", "/xiaozhi/ota/", "", "Device-Id: " + MAC, "Client-Id: " + clientId);
  }

  private static String token(Antiphon server, String clientId) throws IOException {
    return json(boot(server, clientId).body()).get("websocket").get("token").asText();
  }

  private static String[] headers(String clientId, String token) {
    return new String[] {
      "Device-Id: " + MAC, "Client-Id: " + clientId, "Authorization: Bearer " + token
    };
  }

  private static int upgrade(Antiphon server, String clientId, String token) throws IOException {
    return RawSocketClient.tryUpgrade(server.port(), XiaozhiEndpoint.PATH, headers(clientId, token))
        .status();
  }

  @Test
  void theFirstContactBindsItOnEveryNodeAndAfterARestart() throws Exception {
    String token;
    try (var first = node(MAC);
        var second = node(MAC)) {
      assertThat(boot(first, "").status()).isEqualTo(403);
      token = token(first, OWN);
      assertThat(boot(first, ANOTHER).status()).isEqualTo(403);
      assertThat(boot(second, ANOTHER).status()).isEqualTo(403);
      assertThat(upgrade(second, ANOTHER, token)).isEqualTo(403);
    }
    try (var restarted = node(MAC)) {
      assertThat(boot(restarted, ANOTHER).status()).isEqualTo(403);
      assertThat(upgrade(restarted, OWN, token)).isEqualTo(101);
    }
    assertThat(log.lines.toString()).doesNotContain(OWN, ANOTHER);
  }

  @Test
  void aServerWithNoJournalKeepsItsBindingsToo() throws Exception {
    Antiphon.Builder node = ScriptedSpeech.server("XIAOZHI_DEVICES", MAC, "JOURNAL_URL", "none");
    try (var first = node.start()) {
      assertThat(boot(first, OWN).status()).isEqualTo(200);
    }
    try (var restarted = node.start()) {
      assertThat(boot(restarted, ANOTHER).status()).isEqualTo(403);
    }
  }

  @Test
  void aListedClientIdNeedsNoFirstContact() throws Exception {
    try (var server = node(MAC + "=" + OWN.toUpperCase(Locale.ROOT))) {
      assertThat(boot(server, ANOTHER).status()).isEqualTo(403);
      assertThat(upgrade(server, OWN, token(server, OWN))).isEqualTo(101);
    }
  }

  @Test
  void theEntryInTheLogReplacesABindingAndEndsItsToken() throws Exception {
    String old;
    try (var server = node(MAC)) {
      old = token(server, OWN);
      assertThat(boot(server, ANOTHER).status()).isEqualTo(403);
    }
    String entry = log.lines.getLast().replaceFirst(".* (" + MAC + "=\\S+).*", "$1");
    try (var server = node(entry)) {
      assertThat(upgrade(server, OWN, old)).isEqualTo(403);
      assertThat(boot(server, entry.split("=", -1)[1]).status()).isEqualTo(403);
      assertThat(upgrade(server, ANOTHER, token(server, ANOTHER))).isEqualTo(101);
    }
  }

  @Test
  void aWrongListIsRefusedWithoutBeingQuoted() {
    for (String list :
        new String[] {MAC + "=" + OWN + "," + MAC, MAC + "=", MAC + "=" + OWN + ",x"}) {
      assertThatThrownBy(() -> node(list).close())
          .hasMessageContaining("VOICEAGENT_XIAOZHI_DEVICES")
          .hasMessageNotContaining(OWN);
    }
  }

  @Test
  void aDeviceHoldsTwoCallsAtOnce() throws Exception {
    try (var server = node(MAC)) {
      String token = token(server, OWN);
      try (var _ = RawSocketClient.open(server.port(), XiaozhiEndpoint.PATH, headers(OWN, token));
          var _ = RawSocketClient.open(server.port(), XiaozhiEndpoint.PATH, headers(OWN, token))) {
        assertThat(upgrade(server, OWN, token)).isEqualTo(429);
      }
    }
  }
}
