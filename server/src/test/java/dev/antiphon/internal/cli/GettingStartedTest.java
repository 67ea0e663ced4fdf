package dev.antiphon.internal.cli;

import static dev.antiphon.testing.ScriptedSpeech.hello;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.OpenAiSimulator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Runs each program of the getting-started guide from its source, as `./antiphon java` does.
@Execution(ExecutionMode.CONCURRENT)
class GettingStartedTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "Echo.java,     Good morning.,      You said: Good morning.",
    "Bookshop.java, When are you open?, Let me check. We are open from nine to five."
  })
  void theProgramAnswersAsTheGuideSays(String name, String said, String reply, @TempDir Path folder)
      throws Exception {
    Path docs = Prerequisites.root().resolve("docs");
    Path source = docs.resolve("examples").resolve(name);
    assertThat(Files.readString(docs.resolve("use/getting-started.md")))
        .containsIgnoringWhitespaces(Files.readString(source), said, reply);

    try (var speech = new OpenAiSimulator().onTranscription(_ -> said)) {
      Map<String, String> settings = Simulated.settings(speech, "ASR", "TTS");
      settings.put("VOICEAGENT_PORT", "0");
      try (var program = Program.java(folder, settings, source.toString())) {
        Run run = Run.of("call", hello(), "--url", program.awaitUrl(), "--json");

        assertThat(run.each("reply")).containsExactly(reply);
      }
    }
  }
}
