package dev.antiphon.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/// The raw client follows our own reading of the protocol; the JDK's is someone else's.
class JdkClientTest {
  @Test
  void theJdkClientTalksAndCloses() throws Exception {
    var probe = new Probe();
    var heard = new LinkedBlockingQueue<String>();
    WebSocket.Listener listener =
        new WebSocket.Listener() {
          @Override
          public CompletionStage<?> onPong(WebSocket socket, ByteBuffer message) {
            heard.add("pong " + message.get());
            return WebSocket.Listener.super.onPong(socket, message);
          }

          @Override
          public CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
            heard.add("close " + code + " " + reason);
            return WebSocket.Listener.super.onClose(socket, code, reason);
          }
        };
    try (var server = probe.serve(Probe.PATIENT);
        var http = HttpClient.newHttpClient()) {
      URI uri = URI.create("ws://127.0.0.1:" + server.port() + "/call");
      WebSocket client = http.newWebSocketBuilder().buildAsync(uri, listener).get();
      String fragmented = "你好".repeat(20_000);
      client.sendText(fragmented, true).get();
      probe.expect("text " + fragmented);
      client.sendPing(ByteBuffer.wrap(new byte[] {7})).get();
      assertThat(heard.poll(60, TimeUnit.SECONDS)).isEqualTo("pong 7");

      probe.socket().close(4000, "done");
      assertThat(heard.poll(60, TimeUnit.SECONDS)).isEqualTo("close 4000 done");
      probe.expect("closed");
    }
  }
}
