package dev.antiphon.internal.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.telemetry.LogRedaction;
import dev.antiphon.internal.telemetry.metrics.ProviderMeters;
import dev.antiphon.testing.Recordings;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnCoordinator;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Reads what the coordinator was given from the head of a recording.
class TurnManagersTest {
  @TempDir Path folder;

  private List<String> head(Map<String, String> given) throws Exception {
    var all = new HashMap<>(given);
    all.put("TURN_RECORDING_DIR", folder.toString());
    try (var providers = TestProviders.of(all)) {
      TurnManagers.choose(
              providers, new ProviderMeters(new SimpleMeterRegistry(), LogRedaction.STRICT))
          .open(new TurnContext() {})
          .close();
    }
    return Files.readAllLines(Recordings.awaitWhole(folder.resolve("call.turns")));
  }

  @Test
  void theDefaultsAreTheCoordinatorsOwn() throws Exception {
    Path other = folder.resolve("other");
    TurnCoordinator.builder().recordTo(other).build().open(new TurnContext() {}).close();

    assertThat(head(Map.of()))
        .isEqualTo(Files.readAllLines(Recordings.awaitWhole(other.resolve("call.turns"))));
  }

  @ParameterizedTest
  @CsvSource({
    "TURN_POLICY, Hold, policy hold",
    "TURN_INCOMPLETE_WAIT_MS, 7, set incomplete_wait_ms 7",
    "TURN_UNCERTAIN_WAIT_MS, 7, set uncertain_wait_ms 7",
    "TURN_PAUSE_DELAY_MS, 7, set pause_delay_ms 7",
    "TURN_RECOVERY_TIMEOUT_MS, 7, set recovery_timeout_ms 7",
    "EOT_LLM_TIMEOUT_MS, 7, set end_of_turn_timeout_ms 7",
    "JEV_TIMEOUT_MS, 7, set interruption_timeout_ms 7",
    "SEMANTIC_EOT_MIN_CONFIDENCE, 0.7, set end_of_turn_confidence 0.7",
    "SEMANTIC_INTERRUPTION_THRESHOLD, 0.7, set interruption_confidence 0.7",
    "BACKCHANNEL_CONFIDENCE, 0.7, set backchannel_confidence 0.7",
    "EOT_HISTORY_MESSAGES, 7, set history_messages 7",
    "JEV_TIMEOUT_MS, 3600000, set interruption_timeout_ms 3600000",
    "EOT_HISTORY_CHARS, 7, set history_characters 7",
    "ASR_TIMEOUT_MS, 45000, set final_timeout_ms 45000",
    "ASR_TIMEOUT_MS, 700, set final_timeout_ms 10000"
  })
  void eachSettingReachesTheCoordinator(String name, String value, String line) throws Exception {
    assertThat(head(Map.of(name, value))).contains(line);
  }
}
