package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.testing.doubao.Answer;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.doubao.Tones;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InterpreterExampleTest {
  @TempDir Path folder;

  private Program run(DoubaoSimulator doubao, String key) throws IOException {
    var environment = Map.of("DOUBAO_API_KEY", key, "DOUBAO_BASE_URL", doubao.baseUrl());
    return Program.java(folder, environment, "Interpreter", "Good morning.", "out.pcm");
  }

  @Test
  void threeAdaptersWorkFromAPlainMain() throws Exception {
    try (var doubao =
            new DoubaoSimulator()
                .anyPace()
                .transcripts("Good morning.")
                .translation(_ -> Answer.of("Zao.", 400).withTone(9));
        var example = run(doubao, DoubaoSimulator.API_KEY)) {
      assertThat(example.nextLine()).as(example.log()).isEqualTo("Heard: Good morning.");
      assertThat(example.nextLine()).as(example.log()).isEqualTo("Translated: Zao.");
      assertThat(example.awaitExit()).isZero();
      assertThat(Tones.in(Files.readAllBytes(folder.resolve("out.pcm")), 16_000))
          .containsExactly(9);
      assertThat(doubao.violations()).isEmpty();
    }
  }

  @Test
  void aWrongKeyIsReportedThroughTheChain() throws Exception {
    try (var doubao = new DoubaoSimulator();
        var example = run(doubao, "not-the-key")) {
      assertThat(example.awaitExit()).isOne();
      assertThat(example.log()).contains("Invalid X-Api-Key").doesNotContain("not-the-key");
    }
  }
}
