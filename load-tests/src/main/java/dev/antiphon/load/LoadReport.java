package dev.antiphon.load;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/// Results go to standard output and to `load.md` as they come, and progress to standard error.
final class LoadReport {
  final Path folder;
  final Path file;

  private final PrintWriter out;
  private final PrintWriter err;
  private final long start = System.nanoTime();

  LoadReport(Path folder, PrintWriter out, PrintWriter err) throws IOException {
    this.folder = Files.createDirectories(folder).toAbsolutePath();
    this.out = out;
    this.err = err;
    file = Files.writeString(this.folder.resolve("load.md"), "");
  }

  void line(String text) throws IOException {
    out.println(text);
    Files.writeString(file, text + "\n", StandardOpenOption.APPEND);
  }

  void progress(String text) {
    long seconds = (System.nanoTime() - start) / 1_000_000_000;
    err.printf("[%d:%02d] %s%n", seconds / 60, seconds % 60, text);
  }
}
