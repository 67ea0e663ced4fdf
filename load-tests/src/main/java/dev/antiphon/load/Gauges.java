package dev.antiphon.load;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// What a server costs. A reading that cannot be had is NaN.
interface Gauges {
  /// For a server that is not this program's child.
  Gauges NONE = new Gauges() {};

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
  record OfProcess(ProcessHandle root) implements Gauges {
    private static final Pattern RESIDENT = Pattern.compile("VmRSS:\\s+(\\d+) kB");
    private static final Pattern TOTAL = Pattern.compile("(?m)^Total\\s+\\d+\\s+(\\d+)");

    /// Dead space that a collector leaves in place, and lists as objects.
    private static final Pattern FILLER = Pattern.compile("(\\d+)\\s+\\S*jdk.internal.vm.Filler");

    static double cpuSeconds(ProcessHandle process) {
      return process.info().totalCpuDuration().map(cpu -> cpu.toNanos() / 1e9).orElse(Double.NaN);
    }

    @Override
    public double cpuSeconds() {
      return family().mapToDouble(OfProcess::cpuSeconds).sum();
    }

    @Override
    public double residentBytes() {
      return family().mapToDouble(OfProcess::residentBytes).sum();
    }

    @Override
    public double liveHeapBytes() throws IOException, InterruptedException {
      var jvm = family().filter(p -> p.info().command().orElse("").endsWith("/java")).findFirst();
      if (jvm.isEmpty()) {
        return Double.NaN;
      }
      String histogram =
          Programs.run(
              Duration.ofMinutes(1),
              Programs.jdkTool("jcmd"),
              String.valueOf(jvm.get().pid()),
              "GC.class_histogram");
      double total = sum(TOTAL, histogram);
      return total == 0 ? Double.NaN : total - sum(FILLER, histogram);
    }

    private Stream<ProcessHandle> family() {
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
