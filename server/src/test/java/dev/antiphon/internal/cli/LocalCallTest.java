package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.codec.AudioFiles;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.LocalModels;
import dev.antiphon.testing.ScriptedSpeech;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// The first things that a new user runs, with the real models.
class LocalCallTest {
  @TempDir Path folder;

  private static Run run(Object... args) {
    var _ = LocalModels.speech();
    String models = System.getenv().getOrDefault("VOICEAGENT_MODEL_DIR", "");
    return Run.with(Map.of("VOICEAGENT_MODEL_DIR", models), args).succeeded();
  }

  @Test
  void aRecordingIsHeardAndItsReplyCanBeReadBack() throws Exception {
    Path saved = folder.resolve("reply.wav");

    Run run = run("call", Prerequisites.outsideData("speech/austen-0880.wav"), "-o", saved);

    assertThat(LocalModels.words(run.out())).containsPattern("^you he was not .* young man agent");
    assertThat(LocalModels.hear(AudioFiles.read(saved, 16_000), 16_000))
        .contains("he was not", "young man");
  }

  @Test
  void textAndFilesPlayInTheOrderGiven() throws Exception {
    Run run =
        run("call", "--say", "Please tell me what time it is.", ScriptedSpeech.hello(), "--json");

    assertThat(run.each("reply"))
        .satisfiesExactly(
            time -> assertThat(time).containsPattern("It is \\d+:\\d\\d in the").contains("demo"),
            echo -> assertThat(LocalModels.words(echo)).contains("you said", "there"));
  }
}
