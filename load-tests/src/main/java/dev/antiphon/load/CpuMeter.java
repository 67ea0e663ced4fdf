package dev.antiphon.load;

/// Measures CPU from the moment that it is made.
final class CpuMeter {
  /// `server` and `driver` are shares of one core.
  record Reading(double seconds, double server, double driver) {}

  private final ResourceUsage server;
  private final double serverBefore;
  private final double driverBefore = driverCpu();
  private final long start = System.nanoTime();

  CpuMeter(ResourceUsage server) {
    this.server = server;
    serverBefore = server.cpuSeconds();
  }

  Reading read() {
    double seconds = (System.nanoTime() - start) / 1e9;
    double used = server.cpuSeconds() - serverBefore;
    double own = driverCpu() - driverBefore;
    // The kernel counts in hundredths of a second.
    return seconds < 0.5
        ? new Reading(seconds, Double.NaN, Double.NaN)
        : new Reading(seconds, used / seconds, own / seconds);
  }

  private static double driverCpu() {
    return ResourceUsage.OfProcess.cpuSeconds(ProcessHandle.current());
  }
}
