package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.testing.ClassifierSimulator;
import dev.antiphon.testing.Recordings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplayCommandTest {
  @TempDir Path folder;
  private Path recording;

  /// The correction is judged uncertain, which is where the two policies part.
  @BeforeEach
  void recordTheDemo() throws Exception {
    try (var simulator = new ClassifierSimulator(ClassifierSimulator.Service.JEV)) {
      simulator.onRequest((_, reply) -> reply.choose("uncertain", 0.9));
      Map<String, String> settings = Simulated.classifier("INTERRUPTION", simulator);
      settings.put("VOICEAGENT_TURN_RECORDING_DIR", folder.resolve("calls").toString());
      Run.with(settings, "turns").succeeded();
    }
    recording = Recordings.awaitWhole(folder.resolve("calls/demo.turns"));
  }

  @Test
  void givesTheSameDecisionsWithTheirReasonsWhateverTheSettings() {
    Run run = Run.with(Map.of("VOICEAGENT_EOT_PROVIDER", "jev"), "replay", recording).succeeded();

    assertThat(run.out())
        .containsPattern("\\d\\.\\d{3}  decided +commit 2 \"No, I meant Saturday.\": uncertain")
        .containsPattern("decided +discard 3: backchannel")
        .contains("The decisions are identical");
  }

  @Test
  void showsWhereAnotherPolicyDiffers() {
    Run run = Run.of("replay", recording, "--policy", "hold");

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.out())
        .containsPattern("recorded +yield")
        .contains("The decisions differ at ")
        .doesNotContain("other rules");
  }

  @Test
  void noticesADecisionThatWasNotTheCoordinators() throws IOException {
    Files.writeString(recording, Files.readString(recording).replace("discard 3", "discard 9"));

    Run run = Run.of("replay", recording);

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.out()).contains("decided by other rules");
  }

  @Test
  void refusesADamagedFileAMissingOneAndAnUnknownPolicy() throws IOException {
    Run policy = Run.of("replay", recording, "--policy", "strict");
    var lines = new ArrayList<>(Files.readAllLines(recording));
    lines.set(24, "\u001b[2J rubbish");
    Run damaged = Run.of("replay", Files.write(recording, lines));
    Run missing = Run.of("replay", folder.resolve("none"));

    assertThat(policy.err()).contains("standard or hold");
    assertThat(damaged.err()).contains("demo.turns, line 25").doesNotContain("\u001b");
    assertThat(missing.err()).contains("none is not a file");
    assertThat(List.of(policy, damaged, missing)).allMatch(run -> run.exitCode() == 2);
  }
}
