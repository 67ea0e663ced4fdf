package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.antiphon.Antiphon;
import dev.antiphon.agent.CallInfo;
import dev.antiphon.providers.testing.doubao.Answer;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.doubao.Service;
import dev.antiphon.testing.ScriptedSpeech;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Doubao as a user sets it up: by settings alone.
class DoubaoCommandsTest {
  private final DoubaoSimulator doubao = new DoubaoSimulator().endOfSpeech(Duration.ofMillis(600));
  private final Map<String, String> settings =
      new HashMap<>(
          Map.of(
              "VOICEAGENT_PROFILE", "cloud",
              "VOICEAGENT_DOUBAO_BASE_URL", doubao.baseUrl(),
              "DOUBAO_API_KEY", DoubaoSimulator.API_KEY,
              "VOICEAGENT_EOT_PROVIDER", "local",
              "VOICEAGENT_INTERRUPTION_PROVIDER", "local"));

  @AfterEach
  void stop() {
    doubao.close();
  }

  private void set(String pairs) {
    for (String pair : pairs.split(" ", -1)) {
      String[] parts = pair.split("=", -1);
      boolean credential = parts[0].matches("DOUBAO_(API_KEY|APP_ID|ACCESS_KEY)");
      settings.put((credential ? "" : "VOICEAGENT_") + parts[0], parts[1]);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cascade", "doubao-dialogue", "doubao-duplex", "doubao-translate"})
  @Execution(CONCURRENT)
  void eachPipelinePassesItsCheckAndHoldsACall(String pipeline) {
    set("PIPELINE=" + pipeline);
    doubao
        .transcripts("What time is it?")
        .reply(_ -> Answer.of("It is noon.", 200))
        .translation(_ -> Answer.of("It is noon.", 200));
    assertThat(Run.with(settings, "check").succeeded().out().lines())
        .allMatch(line -> line.startsWith("ok"));

    Run call = Run.with(settings, "call", ScriptedSpeech.hello().toString(), "--json").succeeded();

    assertThat(call.out()).contains("\"transcript\":\"What time is it?\"").contains("It is ");
    assertThat(doubao.violations()).isEmpty();
  }

  @Test
  void theOldConsolesPairAndAClonedVoiceWork() {
    set("DOUBAO_API_KEY= TTS_PROVIDER=doubao-icl TTS_VOICE=S_mine");
    set(
        "DOUBAO_APP_ID="
            + DoubaoSimulator.APP_ID
            + " DOUBAO_ACCESS_KEY="
            + DoubaoSimulator.ACCESS_KEY);
    Run.with(settings, "check").succeeded();
    assertThat(doubao.session(Service.TTS, 0).header("X-Api-Resource-Id"))
        .isEqualTo("seed-icl-2.0");
  }

  @Execution(CONCURRENT)
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DOUBAO_API_KEY=stale-secret                                        | Check DOUBAO_API_KEY.
          DOUBAO_API_KEY= DOUBAO_APP_ID=1 DOUBAO_ACCESS_KEY=stale-secret     | Check DOUBAO_APP_ID and DOUBAO_ACCESS_KEY.
          DOUBAO_ASR_RESOURCE_ID=volc.nothing                                | Check VOICEAGENT_DOUBAO_ASR_RESOURCE_ID.
          DOUBAO_TTS_RESOURCE_ID=seed-nothing                                | Check VOICEAGENT_DOUBAO_TTS_RESOURCE_ID.
          TTS_VOICE=zh_female_one_moon_bigtts                                | Check VOICEAGENT_TTS_VOICE
          PIPELINE=doubao-dialogue DOUBAO_SPEAKER=nobody                     | Check VOICEAGENT_DOUBAO_SPEAKER.
          PIPELINE=doubao-dialogue DOUBAO_MODEL=9.9                          | Check VOICEAGENT_DOUBAO_MODEL.
          PIPELINE=doubao-duplex DOUBAO_API_KEY=stale-secret                 | Check DOUBAO_API_KEY.
          PIPELINE=doubao-duplex DOUBAO_SPEAKER=nobody                       | Check VOICEAGENT_DOUBAO_SPEAKER.
          PIPELINE=doubao-translate DOUBAO_API_KEY=stale-secret              | Check DOUBAO_API_KEY.
          PIPELINE=doubao-translate DOUBAO_SOURCE_LANGUAGE=de DOUBAO_TARGET_LANGUAGE=fr | VOICEAGENT_DOUBAO_SOURCE_LANGUAGE
          """)
  void checkNamesTheSettingBehindARefusal(String wrong, String advice) {
    set(wrong);
    Run run = Run.with(settings, "check");
    assertThat(run.exitCode()).as(run.toString()).isEqualTo(1);
    assertThat(run.out()).contains(advice).doesNotContain("stale-secret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DOUBAO_API_KEY=                        | DOUBAO_API_KEY, or DOUBAO_APP_ID with DOUBAO_ACCESS_KEY, must be set when VOICEAGENT_PROFILE is cloud
          DOUBAO_API_KEY= DOUBAO_APP_ID=1        | DOUBAO_ACCESS_KEY, must be set
          EOT_PROVIDER=                          | DASHSCOPE_API_KEY must be set when VOICEAGENT_PROFILE is cloud. To do without it, set VOICEAGENT_EOT_PROVIDER=local
          TTS_PROVIDER=doubao-icl                | VOICEAGENT_TTS_VOICE must name a cloned voice
          PIPELINE=doubao-duplex DOUBAO_API_KEY= DOUBAO_APP_ID=1 DOUBAO_ACCESS_KEY=2 | DOUBAO_API_KEY must be set when VOICEAGENT_PIPELINE is doubao-duplex
          """)
  void whatIsMissingStopsStartUp(String wrong, String message) {
    set(wrong);
    Run run = Run.with(settings, "serve", "--port", "0");
    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(message);
    assertThat(doubao.openSockets()).isZero();
  }

  @Test
  void aSpeechToSpeechPipelineNeedsNoClassifierAndTakesNoAgent() {
    set("PIPELINE=doubao-dialogue EOT_PROVIDER= INTERRUPTION_PROVIDER=");
    Run.with(settings, "check").succeeded();

    Antiphon.Builder server = Antiphon.builder().port(0).agent(CallInfo::model);
    settings.forEach(server::setting);
    assertThatThrownBy(server::start).hasMessageContaining("VOICEAGENT_PIPELINE");
  }

  @Test
  void checkNamesTheRecognitionResourceThatTheAccountHas() {
    doubao.withhold("volc.bigasr.sauc.duration").withhold("volc.seedasr.sauc.duration");
    doubao.withhold("volc.bigasr.sauc.concurrent");

    assertThat(Run.with(settings, "check").out())
        .contains("VOICEAGENT_DOUBAO_ASR_RESOURCE_ID=volc.seedasr.sauc.concurrent");
  }

  @Test
  void dialogueIsToldItsName() {
    set("PIPELINE=doubao-dialogue DOUBAO_BOT_NAME=Mia");
    Run.with(settings, "check").succeeded();

    assertThat(doubao.dialogue(0).config().at("/dialog/bot_name").asText()).isEqualTo("Mia");
  }
}
