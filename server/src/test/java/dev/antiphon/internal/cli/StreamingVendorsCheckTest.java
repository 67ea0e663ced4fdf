package dev.antiphon.internal.cli;

import static dev.antiphon.providers.testing.streaming.SocketSimulator.API_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.testing.streaming.CartesiaSimulator;
import dev.antiphon.providers.testing.streaming.DeepgramSimulator;
import dev.antiphon.providers.testing.streaming.ElevenLabsSimulator;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Deepgram, Cartesia and ElevenLabs as a user sets them up: by settings alone.
@Execution(ExecutionMode.CONCURRENT)
class StreamingVendorsCheckTest {
  @AutoClose private final DeepgramSimulator deepgram = new DeepgramSimulator();
  @AutoClose private final CartesiaSimulator cartesia = new CartesiaSimulator();
  @AutoClose private final ElevenLabsSimulator elevenLabs = new ElevenLabsSimulator();

  private Run check(String voice, String... pairs) {
    var settings =
        new HashMap<>(
            Map.of(
                "VOICEAGENT_ASR_PROVIDER", "deepgram",
                "VOICEAGENT_ASR_BASE_URL", deepgram.baseUrl(),
                "VOICEAGENT_TTS_PROVIDER", voice,
                "VOICEAGENT_TTS_BASE_URL",
                    (voice.equals("cartesia") ? cartesia : elevenLabs).baseUrl(),
                "DEEPGRAM_API_KEY", API_KEY,
                "CARTESIA_API_KEY", API_KEY,
                "ELEVENLABS_API_KEY", API_KEY));
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      settings.put((pair.matches("(ASR|TTS)_.*") ? "VOICEAGENT_" : "") + parts[0], parts[1]);
    }
    return Run.with(settings, "check");
  }

  @Test
  void eachSettingReachesItsVendorAndTheStagesOwnKeyWins() {
    Run run =
        check(
            "elevenlabs",
            "DEEPGRAM_API_KEY=unused",
            "ASR_API_KEY=" + API_KEY,
            "ASR_MODEL=nova-3-medical",
            "ASR_LANGUAGE=de",
            "ASR_KEY_TERMS=Antiphon, AT&T Park",
            "TTS_MODEL=eleven_turbo_v2_5",
            "TTS_VOICE=21m00Tcm4TlvDq8ikWAM",
            "TTS_LANGUAGE=de",
            "TTS_SAMPLE_RATE=16000");

    assertThat(run.succeeded().out())
        .contains("1250 ms of audio", "heard \"Hello there.\"", "nova-3-medical of Deepgram")
        .contains("eleven_turbo_v2_5 of ElevenLabs")
        .doesNotContain(API_KEY);
    assertThat(deepgram.connection(0).query("keyterm")).containsExactly("Antiphon", "AT&T Park");
    assertThat(deepgram.connection(0).query("language")).containsExactly("de");
    assertThat(elevenLabs.connection(0).path()).contains("21m00Tcm4TlvDq8ikWAM");
    assertThat(elevenLabs.connection(0).query("language_code")).containsExactly("de");
    assertThat(elevenLabs.connection(0).query("output_format")).containsExactly("pcm_16000");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cartesia   | DEEPGRAM_API_KEY=wrong   | Check DEEPGRAM_API_KEY.
          cartesia   | ASR_MODEL=nova-9         | Check VOICEAGENT_ASR_MODEL and VOICEAGENT_ASR_LANGUAGE.
          cartesia   | TTS_API_KEY=wrong        | Check VOICEAGENT_TTS_API_KEY.
          cartesia   | TTS_VOICE=alloy          | Check VOICEAGENT_TTS_VOICE.
          cartesia   | TTS_MODEL=tts-1          | Check VOICEAGENT_TTS_MODEL.
          cartesia   | TTS_LANGUAGE=tlh         | Check VOICEAGENT_TTS_LANGUAGE.
          cartesia   | TTS_SAMPLE_RATE=12000    | VOICEAGENT_TTS_SAMPLE_RATE: The sample rate must be one of
          cartesia   | CARTESIA_API_KEY=        | CARTESIA_API_KEY or VOICEAGENT_TTS_API_KEY must be set
          elevenlabs | ELEVENLABS_API_KEY=wrong | Check ELEVENLABS_API_KEY.
          elevenlabs | TTS_VOICE=my/own voice?  | Check VOICEAGENT_TTS_VOICE.
          elevenlabs | TTS_MODEL=eleven_v3      | Check VOICEAGENT_TTS_MODEL.
          """)
  void aWrongSettingIsNamed(String voice, String setting, String advice) {
    Run run = check(voice, setting);
    assertThat(run.out() + run.err()).contains(advice).doesNotContain(API_KEY);
  }

  @Test
  void anAccountsLimitsAreNotBlamedOnItsKey() {
    deepgram.refuseUpgrades(402);
    cartesia.refuseUpgrades(429);
    assertThat(check("cartesia").out())
        .contains("DEEPGRAM_API_KEY has no credit left", "CARTESIA_API_KEY is at its plan's limit");
  }
}
