package dev.antiphon.internal.dialect.xiaozhi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.dialect.xiaozhi.SimulatedFirmware.State;
import dev.antiphon.internal.dialect.xiaozhi.XiaozhiEndpoint.Timeouts;
import dev.antiphon.providers.testing.doubao.Tones;
import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.RawSocketClient;
import dev.antiphon.testing.TestCalls;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class XiaozhiBadInputTest {
  private static final String PATH = "/xiaozhi/v1/";
  private static final String DEVICE = "Device-Id: " + SimulatedDevice.ID;

  private final CapturedLog log = new CapturedLog("dev.antiphon.internal.dialect");
  private final TestCalls stages = new TestCalls(1);
  private final DeviceServer server = new DeviceServer(stages.calls());

  @AfterEach
  void stop() {
    server.close();
    stages.close();
    log.close();
    assertThat(stages.calls().active()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void whatCannotBeUsedIsSkippedAndLoggedOnce(int version) throws Exception {
    stages.synthesizer = TestCalls.speaking(60);
    try (var device = new SimulatedDevice(server.port(), version, "none").listen("auto")) {
      device.sendBinary(new byte[] {(byte) 0xfb, 63});
      for (int size : List.of(0, 1, 3, 15, 3_000, 70_000)) {
        device.sendBinary(new byte[size]);
      }
      List.of(
              "",
              "{",
              "[]",
              "null",
              "[".repeat(5_000),
              "{\"type\":7}",
              "{\"type\":\"hello\"}",
              "{\"type\":\"iot\",\"states\":[]}",
              "{\"type\":\"mcp\",\"payload\":{}}",
              "{\"type\":\"listen\",\"state\":{}}")
          .forEach(device::sendText);
      device.takeTurn(4);

      assertThat(device.through("stop"))
          .containsExactly("stt hello", "start", "say You said: hello", "stop");
      assertThat(log.lines).singleElement().asString().contains("2 bytes");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"type":"hello","version":4}                     | version must be 1, 2 or 3
          {"type":"hello","audio_params":{"format":"pcm"}} | format must be opus
          """)
  void aHelloThatCannotBeServedEndsTheCall(String hello, String cause) throws Exception {
    try (var client = RawSocketClient.open(server.port(), PATH, DEVICE)) {
      client.sendText(hello);
      RawSocketClient.Frame close = client.read();
      assertThat(close.closeCode()).isEqualTo(1002);
      assertThat(close.closeReason()).contains(cause);
      assertThat(log.lines).singleElement().asString().contains(cause);
    }
  }

  @Test
  void aSlotIsNotKeptWithoutAHello() throws Exception {
    var timeouts = new Timeouts(Duration.ofMillis(100), Duration.ofHours(1));
    try (var impatient = new DeviceServer(stages.calls(), CallDefaults.NONE, timeouts);
        var client = RawSocketClient.open(impatient.port(), PATH, DEVICE)) {
      client.sendText("{\"type\":\"abort\"}");
      client.sendBinary(new byte[3]);
      assertThat(client.read().closeReason()).isEqualTo("No hello came");
    }
  }

  @Test
  void aCallIsIdleOnlyOnceItsReplyHasEndedAndSilenceDoesNotKeepIt() throws Exception {
    stages.synthesizer = TestCalls.speaking(1_800);
    var timeouts = new Timeouts(Duration.ofMinutes(1), Duration.ofMillis(1_500));
    try (var impatient =
            new DeviceServer(stages.calls(), new CallDefaults("", "Hello."), timeouts);
        var device = impatient.connect().listen("realtime")) {
      for (int i = 0; i < 500 && device.state() != State.CLOSED; i++) {
        device.hear(Tones.pcm(Tones.SILENCE, SimulatedDevice.RATE, 60));
        Thread.sleep(60);
      }
      assertThat(device.log()).containsExactly("start", "say Hello.", "stop", "close 1000");
    }
  }

  @Test
  void anUnknownVersionAndAFullServerAreRefused() throws Exception {
    try (var odd = RawSocketClient.connect(server.port());
        var late = RawSocketClient.connect(server.port());
        var _ = server.connect()) {
      assertThat(odd.upgrade(PATH, DEVICE, "Protocol-Version: 9").body()).contains("1, 2 or 3");
      assertThat(late.upgrade(PATH, DEVICE).status()).isEqualTo(503);
    }
  }
}
