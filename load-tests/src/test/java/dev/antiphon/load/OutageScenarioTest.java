package dev.antiphon.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.vendor.TrialRequests;
import dev.antiphon.providers.openai.OpenAiChat;
import dev.antiphon.providers.openai.OpenAiEndpoint;
import dev.antiphon.providers.openai.OpenAiRecognizer;
import dev.antiphon.providers.openai.OpenAiSynthesizer;
import dev.antiphon.providers.testing.http.Transport;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// How an outage is set up and judged.
class OutageScenarioTest {
  private static final long MILLI = 1_000_000;

  @Test
  void eachStageHasTwoProvidersOfItsOwn() throws Exception {
    try (var providers = new RedundantSimulators(Transport.HOSTED, SpeechClip.bundled())) {
      var settings = providers.settings();

      assertThat(settings)
          .containsEntry("VOICEAGENT_TTS_FALLBACK_FORMAT", "pcm")
          .containsKeys("VOICEAGENT_ASR_FALLBACK_BASE_URL", "VOICEAGENT_LLM_FALLBACK_MODEL");
      assertThat(settings.values().stream().filter(it -> it.startsWith("https://")).distinct())
          .hasSize(6);
    }
  }

  @Test
  void theServersTrialsAreAnsweredButNotCounted() throws Exception {
    try (var simulator = new LoadOpenAiSimulator(0, Transport.PLAIN, SpeechClip.bundled())) {
      var limit = Duration.ofMinutes(1);
      var endpoint = OpenAiEndpoint.of(simulator.baseUrl(), "m");

      TrialRequests.transcribe(
          new OpenAiRecognizer(endpoint), new short[TrialRequests.RATE], limit);
      TrialRequests.ask(_ -> new OpenAiChat(endpoint), limit);
      TrialRequests.speak(new OpenAiSynthesizer(endpoint).withSampleRate(24_000), "Hello.", limit);

      assertThat(simulator.takeRefusals()).isEmpty();
      assertThat(simulator.served()).isZero();
    }
  }

  /// Each sign is a second, in which the first provider (1), the fallback (2), both (b) or neither
  /// (-) served a request.
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          at once                  | 1111       | 0
          after the fallback       | 22b1111    | 3
          one trial is not enough  | 212221111  | 5
          silence is not a return  | 2--------  |
          nor is sharing the calls | 1b11b11b11 |
          """)
  void callsAreBackOnceTheFirstProviderAloneServesThem(String story, String seconds, Long back) {
    var served = new OutageResult.Served(7, 9);
    var watch = new ReturnWatch(Duration.ofSeconds(3), served);
    Optional<Duration> found = Optional.empty();

    for (int second = 0; second < seconds.length() && found.isEmpty(); second++) {
      char sign = seconds.charAt(second);
      served =
          new OutageResult.Served(
              served.first() + (sign == '1' || sign == 'b' ? 1 : 0),
              served.fallback() + (sign == '2' || sign == 'b' ? 1 : 0));
      found = watch.observe(Duration.ofSeconds(second), served);
    }

    assertThat(found.map(Duration::toSeconds)).isEqualTo(Optional.ofNullable(back));
  }

  /// After one whole reply, a second turn gets so many milliseconds of audio.
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          all is well | 4600 | true  | 0 | 2 0 0 900 2001 2001 75 25 1.5 survived
          a cut reply | 2000 | true  | 0 | 2 0 1 900 2001 2001 75 25 1.5 survived
          no reply    | 0    | true  | 0 | 2 1 0 900 900 900 75 25 1.5 fails: turns went unanswered
          no return   | 4600 | false | 0 | 2 0 0 900 2001 2001 75 25 - fails: calls did not return
          a lost call | 4600 | true  | 1 | 2 0 0 900 2001 2001 75 25 1.5 fails: calls were lost
          """)
  void judges(String story, long audio, boolean returned, int lostCalls, String row) {
    var turns = new WindowStats(0, Duration.ofMinutes(1), 0, Double.NaN);
    var call = new ReplyTracker(() -> turns, WindowStats.unjudged());
    call.spoke(0, 0);
    call.audio(900 * MILLI, 4_600 * MILLI);
    call.done();
    call.spoke(12_000 * MILLI, 0);
    if (audio > 0) {
      call.audio(14_000 * MILLI, audio * MILLI);
    }
    call.done();
    call.tick(20_000 * MILLI);
    Optional<Duration> back = Optional.of(Duration.ofMillis(1_500)).filter(_ -> returned);

    var outage =
        new OutageResult("LLM", turns, new OutageResult.Served(3, 1), back, lostCalls, List.of());

    assertThat(outage.row().replaceAll("[| ]+", " ").strip()).isEqualTo("LLM " + row);
  }
}
