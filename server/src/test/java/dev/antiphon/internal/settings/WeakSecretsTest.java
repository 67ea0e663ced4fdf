package dev.antiphon.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.internal.assembly.TestProviders;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WeakSecretsTest {
  private static final String KEY = "3f9a1c7e5b82d04f6a93c1e7";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x",
        "a-long-random-key",
        "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "passwordpasswordpassword",
        "changeme-changeme-changeme",
        "12345678901234567890123456789012",
        "0123456789abcdef0123456789abcdef",
        "abcdefghijklmnopqrstuvwxyz",
        "QWERTYuiopasdfghjklzxcvbnm"
      })
  void shortOnesRepeatsAndRunsAre(String secret) {
    assertThat(WeakSecrets.isGuessable(secret)).isTrue();
  }

  @Test
  void randomOnesAreNot() {
    var random = new Random(1);
    byte[] key = new byte[16];
    for (int i = 0; i < 10_000; i++) {
      random.nextBytes(key);
      assertThat(WeakSecrets.isGuessable(HexFormat.of().formatHex(key))).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "API_KEYS | " + KEY + ",hunter2",
        "TOKEN_SECRET | hunter2",
        "XIAOZHI_DEVICES | 02:00:00:ab:cd:ef=hunter2"
      })
  void oneIsRefusedOnlyWhereOtherMachinesReachTheServer(String name, String value) {
    var given = new HashMap<>(Map.of("API_KEYS", KEY));
    given.put(name, value);
    SettingSources loopback = SettingSources.of(given);
    TestProviders.of(loopback, _ -> {});

    for (var exposure :
        Map.of("HOST", "0.0.0.0", "PUBLIC_URL", "https://voice.example").entrySet()) {
      var exposed = new HashMap<>(given);
      exposed.put(exposure.getKey(), exposure.getValue());
      assertThatThrownBy(() -> TestProviders.of(SettingSources.of(exposed), _ -> {}))
          .hasMessageContainingAll(name, "openssl rand")
          .hasMessageNotContaining("hunter2");
    }
  }
}
