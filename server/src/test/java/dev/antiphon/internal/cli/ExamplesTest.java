package dev.antiphon.internal.cli;

import static dev.antiphon.testing.ScriptedSpeech.beeps;
import static dev.antiphon.testing.ScriptedSpeech.hearing;
import static dev.antiphon.testing.ScriptedSpeech.hello;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.antiphon.Antiphon;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.OpenAiSimulator;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/// Calls each program in `docs/examples`. The last turn is never answered, as the agent has hung
/// up.
class ExamplesTest {
  @TempDir Path folder;

  private static Run callThrice(String url) {
    return Run.of("call", hello(), hello(), hello(), "--url", url, "--json");
  }

  @Test
  @Execution(CONCURRENT)
  void theJavaAgentRunsItsToolAndHangsUp() throws Exception {
    Queue<String> heard = new LinkedBlockingQueue<>(List.of("Where is my order?", "Goodbye."));
    try (var speech = new OpenAiSimulator().onTranscription(_ -> heard.remove())) {
      Map<String, String> settings = Simulated.settings(speech, "ASR", "TTS");
      settings.put("VOICEAGENT_PORT", "0");
      try (var example = Program.java(folder, settings, "OrderDesk")) {
        Run run = callThrice(example.awaitUrl() + "?metadata.customer=ada");

        assertThat(run.each("reply"))
            .containsExactly("One moment. Your books arrive on Monday.", "Goodbye.", "");
        assertThat(run.err()).contains("The agent hung up");
      }
    }
  }

  @Test
  @Execution(CONCURRENT)
  void thePythonAgentReadsMetadataAndHangsUp() throws Exception {
    Prerequisites.require(isOnPath("python3"), "python3");
    String script = Prerequisites.root().resolve("docs/examples/agent.py").toString();
    try (var example = new Program(folder, Map.of(), List.of("python3", script, "0"));
        var server =
            Antiphon.builder()
                .port(0)
                .recognizer(hearing("Hello there.", "Goodbye."))
                .synthesizer(beeps())
                .setting("LLM_BASE_URL", example.awaitUrl().toString())
                .setting("LLM_TIMEOUT_MS", "60000")
                .setting("LLM_CALL_CONTROL", "true")
                .start()) {
      Run run = callThrice(server.uri() + "?metadata.name=Zo%C3%AB%26Li&metadata.note=a%0D%0Ab");

      assertThat(run.each("reply"))
          .containsExactly("Hello, Zoë&Li. You said 2 words.", "Goodbye.", "");
      assertThat(run.err()).contains("The agent hung up");
      assertThat(example.log()).contains("call ").doesNotContain("call unknown");
    }
  }

  private static boolean isOnPath(String program) {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
  }
}
