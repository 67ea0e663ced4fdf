package dev.antiphon.providers.elevenlabs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.session.Failure.Kind;
import dev.antiphon.providers.internal.session.SynthesisSession.AudioOut;
import dev.antiphon.providers.internal.streaming.ContextSynthesis;
import dev.antiphon.providers.internal.streaming.SocketEndpoint;
import dev.antiphon.providers.internal.streaming.VoiceOptions;
import dev.antiphon.providers.testing.streaming.ElevenLabsSimulator;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ElevenLabsProtocolTest {
  private static ElevenLabsProtocol protocol(String url) {
    return new ElevenLabsProtocol(
        new SocketEndpoint(
            "ElevenLabs",
            URI.create(url),
            ElevenLabsSimulator.API_KEY,
            "eleven_flash_v2_5",
            Duration.ofMinutes(1),
            Duration.ofMillis(1)),
        VoiceOptions.of("21m00Tcm4TlvDq8ikWAM"));
  }

  @Test
  void eachChineseCharacterIsAWordAndKeepsItsPunctuation() {
    var words = new ArrayList<String>();
    var out =
        new AudioOut() {
          @Override
          public void audio(AudioFormat format, byte[] bytes) {}

          @Override
          public void word(String text, long endMillis) {
            words.add(text + "@" + endMillis);
          }
        };

    protocol("http://127.0.0.1")
        .wordsTo(out)
        .read(
            Json.parse(
                """
                {"isFinal":true,"alignment":null,"normalizedAlignment":{"chars":["你","好","。"],
                 "charStartTimesMs":[0,100,200],"charDurationsMs":[100,100,50]}}"""),
            1_000);

    assertThat(words).containsExactly("你@1100", "好。@1250");
  }

  @ParameterizedTest
  @CsvSource({
    "quota_exceeded, This exceeds the quota of your API key, QUOTA",
    "max_active_conversations, '', RATE_LIMITED",
    "input_timeout_exceeded, '', UNREACHABLE",
    "system_busy, '', UNAVAILABLE",
    "something_new, '', BAD_REQUEST"
  })
  void anErrorsCodeGivesItsKind(String code, String text, Kind kind) {
    var error = Json.object().put("error", code).put("message", text).put("code", 1008);
    assertThat(protocol("http://127.0.0.1").report(error).kind()).isEqualTo(kind);
  }

  @Test
  void anIdleSocketIsKeptAlive() {
    try (var vendor = new ElevenLabsSimulator();
        var call = new Scope()) {
      var _ = new ContextSynthesis(protocol(vendor.baseUrl()), call);
      vendor.await("two keep-alives", () -> vendor.messages().size() >= 2);
      assertThat(vendor.messages().getFirst()).hasToString("{\"text\":\"\"}");
      assertThat(vendor.upgrades()).isOne();
      assertThat(vendor.violations()).isEmpty();
    }
  }
}
