package dev.antiphon.providers.internal.vad;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.antiphon.media.internal.vector.Lanes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The fast model in JVMs that stand in for other machines and for embedders.
class OtherJvmsTest {
  private static final String MODULE = "--add-modules=jdk.incubator.vector";

  @TempDir Path folder;

  @BeforeAll
  static void needsTheVectorApi() {
    assumeTrue(FastVad.suitsThisJvm(), () -> "To run these, " + FastVad.obstacle().orElseThrow());
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 32})
  void compilesAndMatchesOnnxRuntimeWithNarrowerVectors(int bytes) throws Exception {
    String output =
        run(MODULE, "-XX:MaxVectorSize=" + bytes, "-XX:ActiveProcessorCount=1", "-XX:+UseSerialGC");

    assertThat(output).contains("matched in " + Math.min(bytes, Lanes.BYTES) + " bytes");
  }

  @ParameterizedTest
  @CsvSource({"-XX:-UseFMA, FMA", "-XX:TieredStopAtLevel=1, C2", "-Xint, C2"})
  void isNotUsedWhereItWouldBeSlow(String flag, String missing) throws Exception {
    assertThat(run(MODULE, flag)).contains("obstacle: ", missing);
  }

  @Test
  void namesTheFlagThatItLacks() throws Exception {
    assertThat(run()).contains("obstacle: start Java with --add-modules jdk.incubator.vector");
  }

  private String run(String... flags) throws Exception {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(flags));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Probe.class.getName()));
    Path log = folder.resolve("log");
    Process java =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(java.waitFor(2, TimeUnit.MINUTES)).isTrue();
      assertThat(java.exitValue()).as(Files.readString(log)).isZero();
      return Files.readString(log);
    } finally {
      java.destroyForcibly();
    }
  }

  static final class Probe {
    static void main() {
      FastVad.obstacle().ifPresentOrElse(why -> IO.println("obstacle: " + why), Probe::compare);
    }

    private static void compare() {
      FastVadTest.assertMatchesOnnxRuntime(Signals.generated(100));
      FastVadTest.assertBatchesChangeNothing();
      IO.println("matched in " + Lanes.BYTES + " bytes");
    }
  }
}
