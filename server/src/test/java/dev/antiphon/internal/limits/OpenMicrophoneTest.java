package dev.antiphon.internal.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.admission.Calls;
import dev.antiphon.internal.dialect.realtime.RealtimeEndpoint;
import dev.antiphon.internal.transport.SocketServer;
import dev.antiphon.internal.vendor.doubao.DoubaoServices;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.providers.doubao.DoubaoClient;
import dev.antiphon.providers.doubao.DoubaoDuplex;
import dev.antiphon.providers.doubao.DoubaoTranslator;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnManagerProvider;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Silence on an open microphone is idle, in every pipeline.
class OpenMicrophoneTest {
  private static final Duration STALL = Duration.ofMinutes(1);
  private static final CallLimits LIMITS =
      new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ofMillis(300));

  private static void assertSilenceEndsTheCall(Calls calls) throws Exception {
    var routes = Map.of("/v1/realtime", new RealtimeEndpoint(calls, Set.of()));
    try (var server = SocketServer.start("127.0.0.1", 0, Map.copyOf(routes), _ -> {});
        var client = RealtimeTestClient.connect(server.port())) {
      Thread microphone =
          Thread.ofVirtual()
              .uncaughtExceptionHandler((_, _) -> {}) // It sends until the socket closes.
              .start(
                  () -> {
                    for (int i = 0; i < 6_000; i++) {
                      client.append(TestCalls.silence(20, 24_000));
                      LockSupport.parkNanos(20_000_000);
                    }
                  });

      assertThat(client.awaitError().toString()).contains("session_expired", "nobody spoke");
      assertThat(client.awaitClose()).isEqualTo(1001);
      microphone.interrupt();
    }
  }

  @Test
  void inTheCascade() throws Exception {
    try (var stages = new TestCalls(LIMITS, TurnManagerProvider.plain(), STALL)) {
      assertSilenceEndsTheCall(stages.calls());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"dialogue", "duplex", "translate"})
  void withASpeechService(String kind) throws Exception {
    try (var doubao = new DoubaoSimulator().anyPace()) {
      var client = DoubaoClient.ofApiKey(DoubaoSimulator.API_KEY).withBaseUrl(doubao.baseUrl());
      var service =
          switch (kind) {
            case "dialogue" -> DoubaoServices.dialogue(client, same -> same);
            case "duplex" -> DoubaoServices.duplex(new DoubaoDuplex(client));
            default -> DoubaoServices.translator(new DoubaoTranslator(client));
          };
      try (var calls = new Calls(LIMITS, OpusCodec.best(), service.relays(STALL))) {
        assertSilenceEndsTheCall(calls);
      }
    }
  }
}
