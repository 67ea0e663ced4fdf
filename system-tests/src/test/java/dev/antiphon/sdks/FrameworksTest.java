package dev.antiphon.sdks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.testing.Prerequisites;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Pipecat's and LiveKit's OpenAI Realtime clients, changed only in their URL, each hold the
/// conversation in `system-tests/frameworks/caller.py`.
class FrameworksTest {
  private static final Path SCRIPTS = Prerequisites.root().resolve("system-tests/frameworks");

  @AutoClose private static final ScriptedServer SERVER = new ScriptedServer();

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "pipecat_client.py, ws://127.0.0.1:%d/v1/realtime",
    "livekit_client.py, http://127.0.0.1:%d/v1"
  })
  @Execution(ExecutionMode.CONCURRENT)
  void aVoiceTurnABargeInAndAToolCall(String script, String url, @TempDir Path folder)
      throws Exception {
    Path python = SCRIPTS.resolve(".venv/bin/python");
    Prerequisites.require(
        Files.exists(python), "The venv that system-tests/frameworks/install makes");

    Sdk.runScript(
        SCRIPTS, List.of(python.toString(), script, url.formatted(SERVER.port())), folder);

    assertThat(SERVER.violations()).isEmpty();
  }
}
