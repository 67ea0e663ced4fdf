package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.antiphon.internal.vendor.Vendor;
import dev.antiphon.internal.vendor.local.LocalVendor;
import dev.antiphon.media.internal.codec.AudioFiles;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.LocalModels;
import dev.antiphon.testing.ScriptedSpeech;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/// The first things that a new user runs, with the real models.
class LocalCallTest {
  @AutoClose private static final LocalVendor LOCAL = new LocalVendor();

  @TempDir Path folder;

  private static Run run(Object... args) {
    var _ = LocalModels.speech();
    String models = System.getenv().getOrDefault("VOICEAGENT_MODEL_DIR", "");
    // No run can close this, so each model is loaded once.
    Vendor keptOpen = catalog -> LOCAL.register(catalog);
    return Run.withVendors(List.of(keptOpen), Map.of("VOICEAGENT_MODEL_DIR", models), args);
  }

  @Test
  @Execution(CONCURRENT)
  void aRecordingIsHeardAndItsReplyCanBeReadBack() throws Exception {
    Path saved = folder.resolve("reply.wav");

    Run run = run("call", Prerequisites.outsideData("speech/austen-0880.wav"), "-o", saved);

    List<String> printed = run.succeeded().out().lines().toList();
    assertMostlySays(printed.get(0), "he was not an ill disposed young man");
    assertThat(printed.get(1)).contains("You said");
    assertMostlySays(LocalModels.hear(AudioFiles.read(saved, 16_000), 16_000), printed.get(1));
  }

  @Test
  @Execution(CONCURRENT)
  void textThatTheVoiceCannotSayIsNamed() {
    Run run = run("call", "--say", "你好", "--say", "...");

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("\"你好\": --say takes English", "\"...\": --say takes English");
  }

  @Test
  @Execution(CONCURRENT)
  void textAndFilesPlayInTheOrderGiven() throws Exception {
    Run run = run("call", "--say", "What time is it?", ScriptedSpeech.hello(), "--json");

    assertThat(run.succeeded().each("transcript"))
        .satisfiesExactly(
            text -> assertThat(LocalModels.words(text)).isEqualTo("what time is it"),
            file -> assertThat(file).containsIgnoringCase("there"));
    assertThat(run.each("reply").getFirst()).contains("demo");
  }

  /// The small recogniser misses a word now and then.
  private static void assertMostlySays(String heard, String said) {
    List<String> got = List.of(LocalModels.words(heard).split(" ", -1));
    List<String> wanted = List.of(LocalModels.words(said).split(" ", -1));
    assertThat(wanted.stream().filter(got::contains).count())
        .as("words of '%s' in '%s'", said, heard)
        .isGreaterThanOrEqualTo(wanted.size() * 2L / 3);
  }
}
