package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.codec.Wav;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LongRecordingTest {

  /// Every file is read before the missing one is reported.
  @Test
  void recordingsNeedNoHeap(@TempDir Path folder) throws Exception {
    Path file = Files.write(folder.resolve("long.wav"), Wav.encode(new short[0], 0, 24_000));
    try (var sparse = new RandomAccessFile(file.toFile(), "rw")) {
      sparse.setLength(29 * 60 * 48_000);
    }

    try (var call =
        Program.java(
            folder, Map.of(), "-Xmx48m", Main.class.getName(), "call", "long.wav", "missing.wav")) {
      int exitCode = call.awaitExit();

      assertThat(call.log()).contains("missing.wav: No such file").doesNotContain("long.wav");
      assertThat(exitCode).isEqualTo(2);
    }
  }
}
