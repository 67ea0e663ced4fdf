package dev.antiphon.internal.dialect.realtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.access.LimitedCalls;
import dev.antiphon.internal.limits.Rate;
import dev.antiphon.internal.transport.SocketServer;
import dev.antiphon.testing.RealtimeTestClient;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/// Appends that [AppendScanner] leaves to the parser.
class ParsedAppendsTest {

  @Test
  void areAudioAndDoNotCountTowardsTheEventRate() {
    var call = new RecordingCall(Map.of());
    var gate = new LimitedCalls((_, _) -> call, 1, Duration.ZERO);
    var endpoint = new RealtimeEndpoint(gate, Set.of());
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
      client.roundTrip();
      assertThat(call.heard.size()).isEqualTo(appends * bytes);
    }
  }
}
