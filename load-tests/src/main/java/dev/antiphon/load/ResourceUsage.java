package dev.antiphon.load;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// A server's CPU time and memory. A reading that cannot be had is NaN.
interface ResourceUsage {
  /// For a server that is not this program's child.
  ResourceUsage NONE = new ResourceUsage() {};

  default double cpuSeconds() {
    return Double.NaN;
  }

  default double residentBytes() {
    return Double.NaN;
  }

  /// Stops the server for a full collection.
  default double liveHeapBytes() throws IOException, InterruptedException {
    return Double.NaN;
  }

  /// A process with all its descendants.
  record OfProcess(ProcessHandle root) implements ResourceUsage {
    private static final Pattern RESIDENT = Pattern.compile("VmRSS:\\s+(\\d+) kB");
    private static final Pattern TOTAL = Pattern.compile("(?m)^Total\\s+\\d+\\s+(\\d+)");

    /// Dead space that a collector leaves in place, and lists as objects.
    private static final Pattern FILLER = Pattern.compile("(\\d+)\\s+\\S*jdk.internal.vm.Filler");

    static double cpuSeconds(ProcessHandle process) {
      return process.info().totalCpuDuration().map(cpu -> cpu.toNanos() / 1e9).orElse(Double.NaN);
    }

    @Override
    public double cpuSeconds() {
      return processTree().mapToDouble(OfProcess::cpuSeconds).sum();
    }

    @Override
    public double residentBytes() {
      return processTree().mapToDouble(OfProcess::residentBytes).sum();
    }

    @Override
    public double liveHeapBytes() throws IOException, InterruptedException {
      var jvm =
          processTree().filter(p -> p.info().command().orElse("").endsWith("/java")).findFirst();
      if (jvm.isEmpty()) {
        return Double.NaN;
      }
      String histogram =
          ExternalCommands.run(
              Duration.ofMinutes(1),
              ExternalCommands.jdkTool("jcmd"),
              String.valueOf(jvm.get().pid()),
              "GC.class_histogram");
      double total = sum(TOTAL, histogram);
      return total == 0 ? Double.NaN : total - sum(FILLER, histogram);
    }

    private Stream<ProcessHandle> processTree() {
      return Stream.concat(Stream.of(root), root.descendants());
    }

    private static double residentBytes(ProcessHandle process) {
      try {
        return 1024 * sum(RESIDENT, Files.readString(Path.of("/proc/" + process.pid(), "status")));
      } catch (IOException _) {
        return Double.NaN;
      }
    }

    private static double sum(Pattern figure, String text) {
      return figure.matcher(text).results().mapToDouble(m -> Double.parseDouble(m.group(1))).sum();
    }
  }
}
