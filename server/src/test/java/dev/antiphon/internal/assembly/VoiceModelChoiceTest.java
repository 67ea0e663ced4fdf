package dev.antiphon.internal.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.internal.local.SileroVad;
import dev.antiphon.providers.internal.vad.FastVad;
import dev.antiphon.providers.internal.vad.SileroFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VoiceModelChoiceTest {
  @Test
  void theBundledModelRunsInJavaAndIsDescribedAsItRuns() {
    try (var providers = TestProviders.of(Map.of());
        var model = providers.audio().newVoiceModel()) {
      boolean fast = FastVad.obstacle().isEmpty();

      assertThat(model.getClass().getSimpleName()).isEqualTo(fast ? "VectorSilero" : "PlainSilero");
      assertThat(providers.audio().describeVoiceModel())
          .startsWith(fast ? "Silero, on the Vector API" : "Silero, in plain Java");
    }
  }

  @Test
  void aUsersFileRunsOnOnnxRuntime(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("vad.onnx"), SileroFile.bytes());

    try (var providers = TestProviders.of(Map.of("VAD_MODEL", file.toString()));
        var model = providers.audio().newVoiceModel()) {
      assertThat(model).isInstanceOf(SileroVad.class);
      assertThat(providers.audio().describeVoiceModel())
          .contains("ONNX", "unset VOICEAGENT_VAD_MODEL");
    }
  }
}
