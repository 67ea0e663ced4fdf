package dev.antiphon.sdks;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// OpenAI's own SDKs, changed only in their URL, hold conversations with a whole server.
@Execution(ExecutionMode.CONCURRENT)
class StockSdksTest {
  @TempDir private static Path folder;
  @AutoClose private static final ScriptedServer SERVER = new ScriptedServer();

  @ParameterizedTest
  @ValueSource(strings = {"voice-turn", "barge-in", "backchannel", "tool-call", "client-secret"})
  void python(String scenario) throws Exception {
    run(Sdk.PYTHON, scenario);
  }

  @ParameterizedTest
  @ValueSource(strings = {"voice-turn", "barge-in", "tool-call", "client-secret"})
  void node(String scenario) throws Exception {
    run(Sdk.NODE, scenario);
  }

  private static void run(Sdk sdk, String scenario) throws Exception {
    sdk.require();
    sdk.run(SERVER.port(), scenario, folder);
    assertThat(SERVER.violations()).isEmpty();
  }
}
