package dev.antiphon.internal.dialect.xiaozhi;

import static dev.antiphon.testing.RealtimeTestClient.json;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;

/// A [SimulatedDevice] that boots and calls, for tests outside its package.
public final class DeviceCall implements AutoCloseable {
  public static final String ID = SimulatedDevice.ID;
  public static final int RATE = SimulatedDevice.RATE;

  private final SimulatedDevice device;

  public DeviceCall(HttpClient http, int port) throws Exception {
    var bootstrap =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/xiaozhi/ota/"))
            .header("Device-Id", ID)
            .header("Client-Id", SimulatedDevice.CLIENT_ID)
            .POST(HttpRequest.BodyPublishers.ofString("{}"));
    var answer = http.send(bootstrap.build(), BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    device = new SimulatedDevice(port, 1, json(answer.body()).at("/websocket/token").asText());
  }

  /// Speaks with the button held, and returns what the device showed until the reply had played.
  public List<String> takeTurn(byte[] pcm) {
    int before = device.packetCount();
    device.press().hear(pcm);
    device.release();
    List<String> shown = device.through("stop");
    assertThat(device.packetCount()).isGreaterThan(before);
    return shown;
  }

  @Override
  public void close() {
    device.close();
  }
}
