package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.ScriptedSpeech;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalSettingsTest {
  private static final String URL = "VOICEAGENT_JOURNAL_URL";

  @TempDir Path folder;
  @AutoClose private final OpenAiSimulator simulator = new OpenAiSimulator();
  private final Map<String, String> settings = Simulated.settings(simulator, "ASR", "LLM", "TTS");

  @Test
  void callKeepsAJournalOnlyWhenOneIsNamed() throws Exception {
    String hello = ScriptedSpeech.hello().toString();
    try (var call = Program.java(folder, settings, Main.class.getName(), "call", hello)) {
      assertThat(call.awaitExit()).as(call.log()).isZero();
    }
    assertThat(folder).isDirectoryNotContaining("glob:**.db");

    settings.put(URL, "jdbc:sqlite:" + folder.resolve("named.db"));
    Run.with(settings, "call", hello).succeeded();
    assertThat(folder.resolve("named.db")).isNotEmptyFile();
  }

  @Test
  void aFileThatIsNoJournalFailsCheckAndStopsTheServer() throws Exception {
    Path notes = Files.writeString(folder.resolve("notes.txt"), "Some notes.");
    settings.put(URL, "jdbc:sqlite:" + notes);

    Run check = Run.with(settings, "check");
    assertThat(check.exitCode()).isOne();
    assertThat(check.out()).containsPattern("FAILED +Journal .*notes.txt.* Check " + URL);

    Run serve = Run.with(settings, "serve", "--port", "0");
    assertThat(serve.exitCode()).isNotZero();
    assertThat(serve.err()).contains("something other than a journal", "Change " + URL);
    assertThat(notes).hasContent("Some notes.");
  }
}
