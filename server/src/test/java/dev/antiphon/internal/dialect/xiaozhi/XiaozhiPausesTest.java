package dev.antiphon.internal.dialect.xiaozhi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.dialect.xiaozhi.XiaozhiEndpoint.Timeouts;
import dev.antiphon.providers.testing.doubao.Tones;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnCoordinator;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XiaozhiPausesTest {
  @ParameterizedTest
  @CsvSource({"Mm-hmm., start", "What time is it?, stt What time is it?"})
  void speechThatTheReplyCutOffGetsTheMicrophoneBack(String words, String next) throws Exception {
    var limits = new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ZERO);
    try (var stages =
            new TestCalls(limits, TurnCoordinator.builder().build(), Duration.ofMinutes(1));
        var server =
            new DeviceServer(
                stages.calls(), new CallDefaults("", "A long story."), Timeouts.DEFAULT);
        var device = server.connect()) {
      stages.synthesizer = TestCalls.speaking(60_000);
      stages.recognizer = (_, _) -> words;
      device.listen("auto").through("say");
      device.sayLate(4, 360);

      assertThat(device.through("stop")).containsExactly("stop");
      device.hear(Tones.pcm(Tones.SILENCE, SimulatedDevice.RATE, 900));
      assertThat(device.through("start")).startsWith(next);
      device.awaitPackets(5);
    }
  }
}
