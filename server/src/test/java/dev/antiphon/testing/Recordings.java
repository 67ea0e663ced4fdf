package dev.antiphon.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/// Finds what a turn recorder wrote, which its thread may finish just after the call.
public final class Recordings {
  private Recordings() {}

  public static Path awaitWhole(Path file) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    while (!Files.exists(file) || !Files.readString(file).endsWith("\nend\n")) {
      assertThat(System.nanoTime() - deadline).as("%s is unfinished", file).isNegative();
      Thread.sleep(10);
    }
    return file;
  }
}
