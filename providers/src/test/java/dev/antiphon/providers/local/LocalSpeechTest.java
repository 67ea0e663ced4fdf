package dev.antiphon.providers.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.Recognizer;
import dev.antiphon.providers.testing.LocalModels;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalSpeechTest {

  @Test
  void namesTheMissingFileOfEachModel(@TempDir Path empty) {
    try (var speech = LocalSpeech.builder().modelDirectory(empty).build()) {
      assertThatThrownBy(speech::recognizer)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("encoder_model_quantized.onnx is missing");
      assertThatThrownBy(speech::synthesizer)
          .hasMessageContaining("en_US-ljspeech-medium.onnx is missing");
    }
    assertThat(empty).isEmptyDirectory();
  }

  @Test
  void namesADictionaryThatIsMissing(@TempDir Path empty) {
    LocalModels.speech();

    try (var speech = LocalModels.builder().dictionary(empty.resolve("names.dict")).build()) {
      assertThatThrownBy(speech::synthesizer)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("names.dict cannot be used");
    }
  }

  @Test
  void failsARouteOnceClosed() {
    LocalModels.speech();
    Recognizer recognizer;
    try (var speech = LocalModels.builder().build()) {
      recognizer = speech.recognizer();
    }
    Chunk audio =
        Chunk.route("a", Chunk.Role.USER, "", "").audio(AudioFormat.pcm(16_000), new byte[32_000]);

    assertThatThrownBy(() -> LocalModels.run(recognizer, audio)).hasMessageContaining("is closed");
  }

  @Test
  void namesTheOptionalDependencyWhenItIsAbsent() throws Exception {
    URL[] ours = {location(LocalSpeech.class), location(Chunk.class)};
    try (var loader = new URLClassLoader(ours, ClassLoader.getPlatformClassLoader())) {
      Object builder =
          loader.loadClass(LocalSpeech.class.getName()).getMethod("builder").invoke(null);

      assertThatThrownBy(() -> builder.getClass().getMethod("build").invoke(builder))
          .cause()
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll(
              "dev.antiphon:antiphon-local-speech", "com.microsoft.onnxruntime:onnxruntime");
    }
  }

  private static URL location(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }
}
