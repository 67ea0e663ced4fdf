package dev.antiphon.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/// A running program whose output is kept in files.
record Program(Process process, Path stdout, Path stderr) implements AutoCloseable {
  private static final Duration LIMIT = Duration.ofMinutes(5);
  private static final Pattern LISTENING = Pattern.compile("Listening on (\\S+)\n");

  /// None of the developer's own settings reach it, but for the folder of models.
  static Program start(Path folder, Map<String, String> settings, Object... command)
      throws IOException {
    Path out = Files.createTempFile("antiphon", ".out");
    Path err = Files.createTempFile("antiphon", ".err");
    var builder =
        new ProcessBuilder(Arrays.stream(command).map(String::valueOf).toList())
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.matches("VOICEAGENT_(?!MODEL_DIR).*|JAVA_OPTS"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.putAll(settings);
    return new Program(builder.start(), out, err);
  }

  /// Runs a program that must succeed, and returns its standard output.
  static String run(Path folder, Object... command) throws Exception {
    try (Program program = start(folder, Map.of(), command)) {
      assertThat(program.exitCode()).as(program.out() + program.err()).isZero();
      return program.out().strip();
    }
  }

  int exitCode() throws InterruptedException {
    assertThat(process.waitFor(LIMIT)).as("The program ends").isTrue();
    return process.exitValue();
  }

  /// Waits for a server to print its URL.
  String url() throws Exception {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    while (System.nanoTime() < deadline && !process.waitFor(50, TimeUnit.MILLISECONDS)) {
      var line = LISTENING.matcher(out());
      if (line.find()) {
        return line.group(1);
      }
    }
    throw new AssertionError("The server did not listen:\n" + err());
  }

  String out() throws IOException {
    return Files.readString(stdout);
  }

  String err() throws IOException {
    return Files.readString(stderr);
  }

  @Override
  public void close() throws IOException {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
    Files.delete(stdout);
    Files.delete(stderr);
  }
}
