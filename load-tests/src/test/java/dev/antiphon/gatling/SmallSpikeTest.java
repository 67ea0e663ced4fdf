package dev.antiphon.gatling;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SmallSpikeTest {
  /// The limits on time are so wide that only counts and outcomes can fail it.
  @Test
  void refusesTheCrowdAnswersTheCallersAndFreesTheirSlots(@TempDir Path reports) throws Exception {
    var out = new StringWriter();

    int exitCode =
        GatlingCommand.commandLine()
            .setOut(new PrintWriter(out))
            .execute(
                "spike",
                "--calls=3",
                "--seconds=2",
                "--wait-ms=40000",
                "--redials=40",
                "--reports=" + reports);

    assertThat(exitCode).as(out.toString()).isZero();
    assertThat(out.toString()).containsPattern("refused with 503 .* is 30.0 : true");
    try (var files = Files.walk(reports)) {
      assertThat(files).anyMatch(file -> file.endsWith("index.html"));
    }
  }
}
