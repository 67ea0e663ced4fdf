package dev.antiphon.internal.assembly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.settings.Sources;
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
  void theBundledModelRunsOnTheVectorApi() {
    FastVad.obstacle().ifPresent(remedy -> abort("To run this, " + remedy));

    try (var providers = providers(Map.of());
        var model = providers.newVoiceModel()) {
      assertThat(model).isNotInstanceOf(SileroVad.class);
      assertThat(providers.describeVoiceModel()).contains("Vector API");
    }
  }

  @Test
  void aUsersFileRunsOnOnnxRuntime(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("vad.onnx"), SileroFile.bytes());

    try (var providers = providers(Map.of("VAD_MODEL", file.toString()));
        var model = providers.newVoiceModel()) {
      assertThat(model).isInstanceOf(SileroVad.class);
      assertThat(providers.describeVoiceModel()).contains("ONNX", "unset VOICEAGENT_VAD_MODEL");
    }
  }

  private static Providers providers(Map<String, String> given) {
    return new Providers(Settings.read(Sources.of(given), _ -> {}));
  }
}
