package dev.antiphon.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/// Runs the short-lived programs that a load test needs.
final class ExternalCommands {
  private ExternalCommands() {}

  /// Returns what the program printed.
  ///
  /// @throws IOException with that, if it fails or overruns
  static String run(Duration limit, String... command) throws IOException, InterruptedException {
    Path output = Files.createTempFile("antiphon-load", ".txt");
    try {
      Process process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(output.toFile())
              .start();
      boolean succeeded = process.waitFor(limit) && process.exitValue() == 0;
      process.destroyForcibly();
      String printed = new String(Files.readAllBytes(output), UTF_8);
      if (!succeeded) {
        throw new IOException(command[0] + " failed: " + printed.strip());
      }
      return printed;
    } finally {
      Files.delete(output);
    }
  }

  static String jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }
}
