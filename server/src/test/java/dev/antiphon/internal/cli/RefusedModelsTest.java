package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.Antiphon;
import dev.antiphon.providers.testing.ClassifierSimulator;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.testing.CapturedLog;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// A model that its service refuses is named, by `check` and as the server starts.
class RefusedModelsTest {
  @AutoClose private final OpenAiSimulator openAi = new OpenAiSimulator();
  @AutoClose private final CapturedLog log = new CapturedLog("dev.antiphon.internal.cli");
  private final Map<String, String> settings = Simulated.settings(openAi, "ASR", "LLM", "TTS");

  private Antiphon start() {
    Antiphon.Builder builder = Antiphon.builder().port(0);
    settings.forEach(builder::setting);
    return builder.start();
  }

  private void assertReported(String advice) throws InterruptedException {
    assertThat(Run.with(settings, "check").out()).contains("FAILED", advice);
    try (var _ = start()) {
      long deadline = System.nanoTime() + Duration.ofSeconds(20).toNanos();
      while (!log.lines.toString().contains(advice) && System.nanoTime() - deadline < 0) {
        Thread.sleep(10);
      }
      assertThat(log.lines.toString()).contains(advice);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "QWEN_TURBO, '', qwen-flash",
    "LLM, deepseek-v4-flash, deepseek-flash",
  })
  void aRetiredClassifierIsReportedWithItsSuccessor(
      ClassifierSimulator.Service service, String chosen, String successor) throws Exception {
    try (var classifier = new ClassifierSimulator(service).serve(successor)) {
      settings.putAll(Simulated.classifier("EOT", classifier));
      settings.put("VOICEAGENT_SEMANTIC_DECISION_MODEL", chosen);

      assertReported("VOICEAGENT_SEMANTIC_DECISION_MODEL=" + successor);
    }
  }

  @Test
  void soIsARetiredLanguageModelThatIsRefusedWith403() throws Exception {
    settings.put("VOICEAGENT_LLM_MODEL", "qwen-turbo");
    openAi.onChat(
        (_, _) -> {
          throw new OpenAiSimulator.Refusal(403, "AccessDenied", "Access to model denied.");
        });

    assertReported("VOICEAGENT_LLM_MODEL=qwen-flash");
  }

  @Test
  void soIsAModelThatDoubaoDoesNotHave() throws Exception {
    try (var doubao = new DoubaoSimulator()) {
      settings.put("VOICEAGENT_PIPELINE", "doubao-duplex");
      settings.put("VOICEAGENT_DOUBAO_BASE_URL", doubao.baseUrl());
      settings.put("DOUBAO_API_KEY", DoubaoSimulator.API_KEY);
      settings.put("VOICEAGENT_DOUBAO_MODEL", "9.9");

      assertReported("Check VOICEAGENT_DOUBAO_MODEL.");
    }
  }

  /// The classifier's own deadline is a minute, and its miss would be in the log.
  @Test
  void aServiceThatDoesNotAnswerNeitherStopsStartUpNorIsWaitedFor() throws Exception {
    try (var classifier = new ClassifierSimulator(ClassifierSimulator.Service.QWEN_TURBO)) {
      var asked = new CountDownLatch(1);
      classifier.onRequest(
          (_, _) -> {
            asked.countDown();
            new CountDownLatch(1).await();
          });
      settings.putAll(Simulated.classifiers(classifier));

      try (var _ = start()) {
        assertThat(asked.await(20, TimeUnit.SECONDS)).isTrue();
        assertThat(log.lines).noneMatch(line -> line.contains("did not answer"));
      }
    }
  }
}
