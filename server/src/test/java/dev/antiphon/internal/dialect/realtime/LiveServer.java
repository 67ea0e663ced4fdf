package dev.antiphon.internal.dialect.realtime;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.internal.transport.SocketServer;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.TestCalls;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;

/// The dialect on a real socket, in front of real calls on simulated stages.
final class LiveServer implements AutoCloseable {
  static final int RATE = 24_000;
  static final int BYTES_PER_MILLI = 48;

  final TestCalls stages;
  private final SocketServer server;

  LiveServer() {
    this(new TestCalls());
  }

  LiveServer(TestCalls stages) {
    this.stages = stages;
    var endpoint = new RealtimeEndpoint(stages.calls(), Set.of());
    server = SocketServer.start("127.0.0.1", 0, Map.of("/v1/realtime", endpoint), _ -> {});
  }

  int port() {
    return server.port();
  }

  RealtimeTestClient connect() {
    return RealtimeTestClient.connect(port());
  }

  /// A whole turn: speech, and enough silence to end it.
  static byte[] turn(int rate) {
    byte[] speech = TestCalls.tone(600, rate);
    return Arrays.copyOf(speech, speech.length + TestCalls.silence(1_400, rate).length);
  }

  /// The words of a finished response's message.
  static String words(JsonNode response) {
    JsonNode content = response.at("/output/0/content/0");
    return content.path(content.has("text") ? "text" : "transcript").asText();
  }

  @Override
  public void close() {
    server.close();
    stages.close();
  }
}
