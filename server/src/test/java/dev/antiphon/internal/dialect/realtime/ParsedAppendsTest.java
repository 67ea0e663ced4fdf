package dev.antiphon.internal.dialect.realtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.antiphon.internal.limits.Rate;
import dev.antiphon.internal.transport.SocketServer;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.TestCalls;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/// Appends that [AppendScanner] leaves to the parser.
class ParsedAppendsTest {
  @AutoClose private final TestCalls stages = new TestCalls();

  @Test
  void areAudioAndDoNotCountTowardsTheEventRate() {
    var endpoint = new RealtimeEndpoint(stages.calls(), Set.of());
    int bytes = 1_024;
    long appends = Rate.EVENTS.burst() * 3 / 2;
    // Gson escapes the padding by default.
    String audio = Base64.getEncoder().encodeToString(new byte[bytes]).replace("=", "\\u003d");

    try (var server =
            SocketServer.start("127.0.0.1", 0, Map.of("/v1/realtime", endpoint), _ -> {});
        var client = RealtimeTestClient.connect(server.port())) {
      for (int i = 0; i < appends; i++) {
        client.sendRaw("{\"type\":\"input_audio_buffer.append\",\"audio\":\"" + audio + "\"}");
      }
      client.append(TestCalls.tone(500, 24_000));

      long start = client.await("input_audio_buffer.speech_started").get("audio_start_ms").asLong();
      assertThat(start).isCloseTo(appends * bytes / 48, within(500L));
    }
  }
}
