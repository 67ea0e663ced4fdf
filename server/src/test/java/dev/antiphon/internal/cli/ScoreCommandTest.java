package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.testing.ClassifierSimulator;
import dev.antiphon.providers.testing.ClassifierSimulator.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScoreCommandTest {
  @TempDir Path folder;
  private Path cases;

  @BeforeEach
  void writeCases() throws IOException {
    cases =
        Files.writeString(
            folder.resolve("cases.jsonl"),
            """
            {"id":"a","task":"completeness","label":"incomplete","transcript":"I want to fly to","history":[]}
            {"id":"b","task":"interruption","label":"correction","transcript":"No, on Friday"}
            """);
  }

  @Test
  void needsNoSpeechModelAndNoUnrelatedSetting() throws IOException {
    var unrelated =
        Map.of(
            "VOICEAGENT_MODEL_DIR", "no/such",
            "VOICEAGENT_HOST", "0.0.0.0",
            "VOICEAGENT_TTS_PROVIDER", "openai");

    Run run = Run.with(unrelated, "score", cases, "--json").succeeded();

    assertThat(run.each("id")).containsExactly("a", "b");
    assertThat(run.each("predicted")).containsExactly("incomplete", "correction");
    assertThat(Run.of("score", cases).succeeded().out()).contains("100.0%", "latency");
  }

  @Test
  void usesTheConfiguredClassifiersAndThresholds() throws IOException {
    try (var simulator = new ClassifierSimulator(Service.QWEN_TURBO)) {
      simulator.onRequest(
          (asked, reply) -> reply.choose(asked.isInterruption() ? "ignore" : "complete", 0.7));
      Map<String, String> settings = Simulated.classifiers(simulator);
      settings.put("VOICEAGENT_JEV_EOT_MIN_CONFIDENCE", "0.6");

      assertThat(Run.with(settings, "score", cases, "--json").succeeded().each("predicted"))
          .containsExactly("complete", "uncertain");
      assertThat(simulator.requests()).hasSize(2);
    }
  }

  @Test
  void aFailingClassifierAndAnUnknownOneAreErrors() {
    try (var simulator = new ClassifierSimulator(Service.JEV).serve("another")) {
      Run failing = Run.with(Simulated.classifiers(simulator), "score", cases);
      Run unknown = Run.with(Map.of("VOICEAGENT_EOT_PROVIDER", "gpt"), "score", cases);

      assertThat(failing.exitCode()).isEqualTo(1);
      assertThat(failing.err()).contains("Unknown model");
      assertThat(unknown.exitCode()).isEqualTo(2);
      assertThat(unknown.err()).contains("VOICEAGENT_EOT_PROVIDER");
    }
  }
}
