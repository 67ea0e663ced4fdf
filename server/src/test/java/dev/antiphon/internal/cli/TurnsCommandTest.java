package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.testing.ClassifierSimulator;
import dev.antiphon.providers.testing.ClassifierSimulator.Request;
import dev.antiphon.providers.testing.ClassifierSimulator.Service;
import dev.antiphon.providers.testing.OpenAiSimulator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TurnsCommandTest {

  private static List<String> answers(Run run, String question) {
    return run.out()
        .lines()
        .filter(line -> line.startsWith("  " + question + ": "))
        .map(line -> line.split(": | \\(", -1)[1])
        .toList();
  }

  @Test
  void runsWithNoSettingsAndIgnoresThoseOfSpeech() {
    Run run = Run.with(Map.of("VOICEAGENT_ASR_PROVIDER", "openai"), "turns").succeeded();

    assertThat(answers(run, "Admitted")).containsExactly("yes", "yes", "no");
    assertThat(run.out()).contains("End of turn: local", "yield: ", "discard: backchannel");
  }

  @ParameterizedTest
  @EnumSource
  void asksTheConfiguredServiceAndSaysThatItAnswered(Service service) {
    try (var simulator = new ClassifierSimulator(service)) {
      Run run = Run.with(Simulated.classifiers(simulator), "turns").succeeded();

      assertThat(answers(run, "Admitted")).containsExactly("yes", "yes", "no");
      assertThat(answers(run, "Model result observed")).containsExactly("yes", "yes", "no");
      assertThat(run.out())
          .contains(service.provider() + ":" + service.defaultModel + ": complete");
      assertThat(simulator.requests())
          .extracting(Request::isInterruption)
          .containsExactly(false, true);
      assertThat(simulator.requests()).noneMatch(request -> request.text().contains("demo"));
    }
  }

  @Test
  void anAdmissionByFallbackIsNoSuccess() {
    try (var simulator = new ClassifierSimulator(Service.JEV).requireKey("another")) {
      Run run = Run.with(Simulated.classifiers(simulator), "turns");

      assertThat(run.exitCode()).isEqualTo(1);
      assertThat(answers(run, "Admitted")).containsExactly("yes", "yes", "no");
      assertThat(answers(run, "Model result observed")).containsExactly("no", "no", "no");
      assertThat(run.out())
          .containsPattern("FAILED: the request was decided by fallback: jev.*HTTP 401")
          .containsPattern("FAILED: the correction was decided by fallback: jev.*HTTP 401")
          .doesNotContain("ok:", ClassifierSimulator.KEY);
    }
  }

  @Test
  void aSilentServiceFailsAtItsDeadline() {
    try (var simulator = new ClassifierSimulator(Service.BAILIAN)) {
      simulator.onRequest((_, _) -> OpenAiSimulator.stall());
      Map<String, String> settings = Simulated.classifier("INTERRUPTION", simulator);
      settings.put("VOICEAGENT_SEMANTIC_INTERRUPTION_TIMEOUT_MS", "100");
      Run run = Run.with(settings, "turns");

      assertThat(run.exitCode()).isEqualTo(1);
      assertThat(answers(run, "Model result observed")).containsExactly("yes", "no", "no");
    }
  }

  @Test
  void aCorrectionThatTheModelDismissesIsAFailure() {
    try (var simulator = new ClassifierSimulator(Service.JEV)) {
      simulator.onRequest((_, reply) -> reply.choose("backchannel", 0.99));
      Run run = Run.with(Simulated.classifier("INTERRUPTION", simulator), "turns");

      assertThat(run.exitCode()).isEqualTo(1);
      assertThat(run.out()).contains("FAILED: the correction was not admitted");
    }
  }

  @Test
  void theHoldPolicyAdmitsADoubtfulOverlapAfterTheReply() {
    try (var simulator = new ClassifierSimulator(Service.JEV)) {
      simulator.onRequest((_, reply) -> reply.choose("uncertain", 0.99));
      Map<String, String> settings = Simulated.classifier("INTERRUPTION", simulator);
      settings.put("VOICEAGENT_TURN_POLICY", "hold");

      assertThat(Run.with(settings, "turns").succeeded().out()).doesNotContain("yield");
    }
  }

  @Test
  void aMissingKeyIsAnErrorAndNothingRuns() {
    Run run = Run.with(Map.of("VOICEAGENT_INTERRUPTION_PROVIDER", "qwen-turbo"), "turns");

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("DASHSCOPE_API_KEY must be set");
    assertThat(run.out()).isEmpty();
  }
}
